"""The built-in sandbox back ends."""

from repodoctor.execution.sandboxes.unconfined import Unconfined
from repodoctor.hookspecs import hookimpl
from repodoctor.registry import Registry


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_sandbox(Unconfined())
