"""Servers that tests need, such as a database."""

from collections.abc import Callable, Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Service:
    """A server as the repository declares it, or as the user asks for it."""

    name: str
    """A `Server`'s name or alias, or else whatever the repository calls it."""
    version: str | None = None
    port: int | None = None
    settings: Mapping[str, str] = field(factory=dict, hash=False, repr=False)
    """The variables that its container would get, such as POSTGRES_USER."""
    env: Mapping[str, str] = field(factory=dict, hash=False, repr=False)
    """The variables that tell the tests where it is."""
    origin: str = ""


@frozen(kw_only=True)
class Server:
    """How to start one kind of service."""

    name: str
    aliases: tuple[str, ...] = ()
    packages: tuple[str, ...]
    """Its conda-forge packages. The declared version applies to the first."""
    port: int
    script: Callable[[Service], str]
    """Returns `sh` commands that start it in the background and wait until it answers.

    They run inside the sandbox before each test command, in an empty folder, with the packages'
    programs on PATH and the port in `$PORT`. A status other than 0 means that it did not start.
    """
    clients: tuple[str, ...] = ()
    """Words, such as its client libraries' names, which suggest that a project uses it."""
