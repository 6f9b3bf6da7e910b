"""Reruns with one thing changed."""

from collections.abc import Mapping
from datetime import datetime

from attrs import field, frozen

from repodoctor.model.diagnosis import Diagnosis
from repodoctor.model.install import Toolchain
from repodoctor.model.project import Project
from repodoctor.model.service import Server, Service
from repodoctor.model.suite import Command, Suite


@frozen(kw_only=True)
class Conditions:
    """What the first run had."""

    project: Project
    suite: Suite
    committed_at: datetime | None = None
    """In the author's time zone."""
    toolchains: Mapping[Toolchain, tuple[int, ...]] = field(factory=dict, hash=False)
    """Each with the version that was used. Empty under `run`."""
    idle_servers: tuple[Server, ...] = ()
    """Those that could have been started, and were not."""


@frozen(kw_only=True)
class Experiment:
    """One change. Failures that are given equal experiments share their runs."""

    change: str
    """As the end of a sentence, such as "with Redis running"."""
    conclusion: Diagnosis
    """What it proves if the test then passes. `{change}` in its hint names what was really used."""
    likely: bool = field(default=False, eq=False)
    """Whether something in the failure points to it. Such experiments come first."""
    decisive: bool = field(default=False, eq=False)
    """Whether the same error under it shows that a rule was wrong to suspect its category."""
    cost: float = 0
    """Roughly the seconds that it takes to set up."""
    env: Mapping[str, str] = field(factory=dict, hash=False)
    """`{prefix}` in a value stands for the folder of `packages`."""
    packages: tuple[str, ...] = ()
    """From conda-forge."""
    services: tuple[Service, ...] = ()
    toolchain: Toolchain | None = None
    """Replaces the one of the same runtime."""
    reinstall: bool = False
    """Whether the change needs a copy of its own, installed with `env` and `toolchain`."""
    inventory: Command | None = None
    """Prints `name version` for each installed package, to name those that a reinstall moves."""
