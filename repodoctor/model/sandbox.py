"""The interface behind which every process starts."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from attrs import field, frozen


@frozen(kw_only=True)
class Policy:
    """What a process may touch. Paths are the same inside the sandbox as outside."""

    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """Besides the system's own programs and libraries."""
    hosts: tuple[str, ...] = ()
    """Reachable wherever they are, as `host` or `host:port`."""
    public_hosts: tuple[str, ...] = ()
    """Reachable only at public addresses."""
    host_ports: tuple[int, ...] = ()
    network: bool = False
    image: str | None = None


@frozen(kw_only=True)
class Request:
    argv: tuple[str, ...]
    cwd: Path
    env: Mapping[str, str] = field(hash=False)
    """The whole environment."""
    policy: Policy = field(factory=Policy)


class Process(Protocol):
    def wait(self) -> int:
        """Block until the process ends, and return its exit status. Called on another thread."""


class Sandbox(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def isolation(self) -> str:
        """One sentence for the report on the protection really obtained."""

    def problem(self) -> str | None:
        """Why it does not work on this machine, or None if it does."""

    def start(self, request: Request, output: int) -> AbstractContextManager[Process]:
        """Start the process with no input, and both its streams on the descriptor `output`.

        Leaving the context kills it and everything that it started.
        """
