"""Installing the dependencies as they were on the commit's date, where nothing locks them."""

import re
from collections.abc import Iterator
from datetime import UTC
from pathlib import PurePosixPath

from attrs import frozen

from repodoctor import Category, Command, Conditions, Diagnosis, Experiment, Failure, Kind
from repodoctor_experiments.clues import age_in_days, points_elsewhere

_THIRD_PARTY = re.compile(r"site-packages|node_modules/(?!@?(?:jest|vitest|mocha|expect|chai))")


@frozen
class _Ecosystem:
    locks: tuple[str, ...]
    variable: str
    """Makes its installer ignore releases after a date."""
    inventory: tuple[str, ...]


_PYTHON_PACKAGES = """
import glob, os, sysconfig
for path in glob.glob(os.path.join(sysconfig.get_path("purelib"), "*.dist-info")):
    print(*os.path.basename(path)[: -len(".dist-info")].split("-", 1))
"""
_NODE_PACKAGES = """
for (const folder of module.paths.filter(fs.existsSync)) {
  const within = (scope) => fs.readdirSync(`${folder}/${scope}`).map((name) => `${scope}/${name}`);
  const names = fs.readdirSync(folder).flatMap((name) => (name[0] === '@' ? within(name) : name));
  for (const name of names) {
    const file = `${folder}/${name}/package.json`;
    if (fs.existsSync(file)) console.log(name, require(file).version);
  }
}
"""
_ECOSYSTEMS = {
    "python": _Ecosystem(
        ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"),
        "UV_EXCLUDE_NEWER",
        ("python3", "-c", _PYTHON_PACKAGES),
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
        ("node", "-e", _NODE_PACKAGES),
    ),
}


def experiments(failure: Failure, conditions: Conditions) -> Iterator[Experiment]:
    ecosystem = _ECOSYSTEMS.get(conditions.suite.ecosystem or "")
    if not ecosystem or not conditions.committed_at or age_in_days(conditions) < 1:
        return
    if points_elsewhere(failure, Category.DEPENDENCY, Category.TOOLCHAIN):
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
        inventory=Command(argv=ecosystem.inventory),
    )
