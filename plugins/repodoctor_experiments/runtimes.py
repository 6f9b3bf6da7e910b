"""Trying another major version of the runtime."""

import re
from collections.abc import Iterator

from repodoctor import Category, Conditions, Diagnosis, Experiment, Failure, Kind, Toolchain
from repodoctor_experiments.clues import age_in_days

# How many leading numbers name a major version, and the seconds that a switch takes.
_RUNTIMES = {"node": (1, 3), "python": (2, 5), "go": (2, 20), "rust": (2, 25)}
_COMPILED = ("go", "rust")
_MISSING_FEATURE = re.compile(
    r"is not a (?:function|constructor)|is not defined|has no attribute|cannot import name"
    r"|Unexpected token|invalid syntax|unsupported operand|undefined: |unstable"
)


def experiments(failure: Failure, conditions: Conditions) -> Iterator[Experiment]:
    is_suspected = failure.category == Category.TOOLCHAIN
    lacks_feature = bool(_MISSING_FEATURE.search(failure.message[:2000]))
    if failure.kind == Kind.ENVIRONMENTAL and failure.category not in (
        Category.TOOLCHAIN,
        Category.DEPENDENCY,
    ):
        return
    for toolchain, version in conditions.toolchains.items():
        name = toolchain.runtime.name.lower()
        digits, cost = _RUNTIMES.get(name, (1, 10))
        *fixed, major = version[:digits]
        prefix = "".join(f"{number}." for number in fixed)
        age = age_in_days(conditions)
        # A switch means a full rebuild there, and those languages rarely change behaviour.
        if name in _COMPILED and not (is_suspected or lacks_feature or age > 365):
            continue
        is_likely = is_suspected or lacks_feature
        yield _experiment(toolchain, "a newer", f">={prefix}{major + 1}", cost, likely=is_likely)
        if is_likely or age > 90:
            older = _older(name, major, age)
            wanted = f"<{prefix}{older + 1}"
            yield _experiment(toolchain, "an older", wanted, cost + 1, likely=is_suspected)


def _older(name: str, major: int, age_in_days: float) -> int:
    """A year or two back, which the machine's own version probably is from the newest."""
    years = 1 if age_in_days < 3 * 365 else 2
    return major - years * {"node": 2, "go": 2, "rust": 8}.get(name, 1)


def _experiment(
    toolchain: Toolchain, direction: str, versions: str, cost: float, *, likely: bool
) -> Experiment:
    name = toolchain.runtime.name
    return Experiment(
        change=f"on {direction} {name}",
        conclusion=Diagnosis(
            kind=Kind.ENVIRONMENTAL,
            category=Category.TOOLCHAIN,
            hint=f"The tests depend on the version of {name}. Run them {{change}}, "
            "and declare that version in the repository.",
        ),
        likely=likely,
        cost=cost,
        toolchain=Toolchain(runtime=toolchain.runtime, versions=(versions,)),
        # Packages for Node seldom depend on its version, and take long to install.
        reinstall=name.lower() != "node",
    )
