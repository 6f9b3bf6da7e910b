"""Installing the dependencies as they were on the commit's date, where nothing locks them."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC
from pathlib import PurePosixPath

from attrs import frozen

from repodoctor import Category, Conditions, Diagnosis, Experiment, Failure, Kind, Project
from repodoctor_experiments.clues import age_in_days

_THIRD_PARTY = re.compile(r"site-packages|node_modules/(?!@?(?:jest|vitest|mocha|expect|chai))")


@frozen
class _Ecosystem:
    locks: tuple[str, ...]
    variable: str
    """Makes its installer ignore releases after a date."""
    inventory: Callable[[Project], Mapping[str, str]]


def _python_packages(project: Project) -> dict[str, str]:
    homes = (project.root, project.root.parent.parent / "home")
    patterns = (f"{'*/' * depth}lib/python*/site-packages/*.dist-info" for depth in (1, 2, 3))
    found = (path for pattern in patterns for home in homes for path in home.glob(pattern))
    return dict(path.stem.partition("-")[::2] for path in found)


def _node_packages(project: Project) -> dict[str, str]:
    folders = (posixpath.dirname(path) or "." for path in project.manifests("package.json"))
    records = (project.read_json(f"{folder}/node_modules/.package-lock.json") for folder in folders)
    return {
        path.removeprefix("node_modules/"): str(package.get("version"))
        for record in records
        for path, package in record.get("packages", {}).items()
        if path.count("node_modules/") == 1
    }


_ECOSYSTEMS = {
    "python": _Ecosystem(
        ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"), "UV_EXCLUDE_NEWER", _python_packages
    ),
    "node": _Ecosystem(
        (
            "package-lock.json",
            "npm-shrinkwrap.json",
            "pnpm-lock.yaml",
            "yarn.lock",
            "bun.lock",
            "bun.lockb",
        ),
        "npm_config_before",
        _node_packages,
    ),
}


def experiments(failure: Failure, conditions: Conditions) -> Iterator[Experiment]:
    ecosystem = _ECOSYSTEMS.get(conditions.suite.ecosystem or "")
    is_other = failure.kind == Kind.ENVIRONMENTAL and failure.category not in (
        Category.DEPENDENCY,
        Category.TOOLCHAIN,
    )
    if not ecosystem or not conditions.committed_at or age_in_days(conditions) < 1 or is_other:
        return
    directory = PurePosixPath(conditions.suite.directory)
    locks = {str(f / name) for f in (directory, *directory.parents) for name in ecosystem.locks}
    # `files` is from before the install, which writes a lock file of its own.
    if not locks.isdisjoint(conditions.project.files):
        return
    date = conditions.committed_at.astimezone(UTC)
    yield Experiment(
        change=f"with the dependencies of {date:%Y-%m-%d}",
        conclusion=Diagnosis(
            kind=Kind.ENVIRONMENTAL,
            category=Category.DEPENDENCY,
            hint="A dependency has changed since this commit, and nothing locks it. "
            "Pin the packages that moved, or adapt the code to them.",
        ),
        likely=failure.category == Category.DEPENDENCY
        or bool(_THIRD_PARTY.search(failure.details)),
        cost=4,
        env={ecosystem.variable: f"{date:%Y-%m-%dT%H:%M:%SZ}"},
        reinstall=True,
        inventory=ecosystem.inventory,
    )
