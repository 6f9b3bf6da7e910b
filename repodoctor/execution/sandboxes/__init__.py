"""The built-in sandbox back ends.

Each is a module with the functions `problem`, `isolation` and `start`, imported on first use.
"""

from contextlib import AbstractContextManager
from functools import cached_property
from importlib import import_module
from typing import Any

from attrs import frozen

from repodoctor.execution.sandboxes.unconfined import Unconfined
from repodoctor.hookspecs import hookimpl
from repodoctor.model.sandbox import Process, Request
from repodoctor.registry import Registry


@frozen(slots=False)
class _BackEnd:
    name: str
    private_ports: bool

    @property
    def isolation(self) -> str:
        return str(self._module.isolation())

    def problem(self) -> str | None:
        return self._problem

    def start(self, request: Request, output: int) -> AbstractContextManager[Process]:
        started: AbstractContextManager[Process] = self._module.start(request, output)
        return started

    @cached_property
    def _problem(self) -> str | None:
        problem: str | None = self._module.problem()
        return problem

    @property
    def _module(self) -> Any:
        return import_module(f"{__name__}.{self.name}")


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_sandbox(_BackEnd("bubblewrap", private_ports=True))
    registry.add_sandbox(Unconfined())
