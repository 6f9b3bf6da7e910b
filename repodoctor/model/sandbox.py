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
    """Reachable wherever they are, as `host:port`, or as `host` for ports 80 and 443."""
    public_hosts: tuple[str, ...] = ()
    """Reachable only at public addresses."""
    host_ports: tuple[int, ...] = ()
    """Ports of the host's loopback that appear on the sandbox's own."""
    network: bool = False
    """Whether every public address is reachable."""
    image: str | None = None
    max_memory: int | None = None
    """In bytes, for all its processes together."""
    max_processes: int | None = None


@frozen(kw_only=True)
class Request:
    argv: tuple[str, ...]
    cwd: Path
    env: Mapping[str, str] = field(hash=False)
    """The whole environment."""
    policy: Policy = field(factory=Policy)


class Process(Protocol):
    @property
    def pid(self) -> int:
        """The process on the host whose descendants are held to the policy's caps."""

    def wait(self) -> int:
        """Block until the process ends, and return its exit status. Called on another thread."""


class Sandbox(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def isolation(self) -> str:
        """One sentence for the report on the protection really obtained."""

    @property
    def private_ports(self) -> bool:
        """Whether two commands at once can listen on the same port."""

    def problem(self) -> str | None:
        """Why it does not work on this machine, or None if it does."""

    def start(self, request: Request, output: int) -> AbstractContextManager[Process]:
        """Start the process with no input, and both its streams on the descriptor `output`.

        It gets an empty /tmp of its own. Leaving the context kills it and all that it started.
        """
