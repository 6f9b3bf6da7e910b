"""Grouping failures by cause, with the real ones first."""

import re
from collections.abc import Hashable, Iterable

from repodoctor.model.case import Baseline, Failure, Scope
from repodoctor.model.diagnosis import Kind

Cause = list[Failure]
"""Failures that one fix would cure. The first stands for them all."""

_ORDER = (Kind.REGRESSION, Kind.UNKNOWN, Kind.ENVIRONMENTAL, Kind.FLAKY)
_ASSERTION = re.compile(r"(?i)assert|expect|\bwant\b|\bgot\b|not equal")
_INCIDENTAL = re.compile(r"0x[0-9a-f]{6,}|/tmp/\S+|\d+(?:\.\d+)? ?m?s\b")

_OUTWARD_FRAME = re.compile(r'(?m)^ *File "([^"]+)", line (\d+)')
_INWARD_FRAME = re.compile(r"(?m)^(?: +at (?:.*\()?|\t)(?:\./)?([^\s():]+\.\w+):(\d+)")
_FOREIGN = re.compile(r"^[/<]|^\.\.|node_modules/|site-packages/")


def group_by_cause(failures: Iterable[Failure]) -> list[Cause]:
    causes: dict[Hashable, Cause] = {}
    for failure in failures:
        verdict = (failure.kind, failure.category, failure.proved, failure.baseline)
        # Where the stack leads tells more than which test got there.
        site = origin(failure) if is_real(failure) else None
        mark = (gist(failure.message), site) if site else signature(failure)
        causes.setdefault((verdict, mark), []).append(failure)
    return sorted(causes.values(), key=_importance)


def is_real(failure: Failure) -> bool:
    """Whether the code may be at fault. What is unexplained may be a bug."""
    return failure.scope != Scope.SETUP and failure.kind in (Kind.REGRESSION, Kind.UNKNOWN)


def origin(failure: Failure) -> str | None:
    """The innermost frame in the project, if that is deeper than the test's own statement."""
    stack = failure.details
    frames = _OUTWARD_FRAME.findall(stack)[::-1] or _INWARD_FRAME.findall(stack)
    file, line = next((f for f in frames if not _FOREIGN.search(f[0])), (None, ""))
    is_own = (file, line) == (failure.file, str(failure.line))
    return f"{file}:{line}" if file and not is_own else None


def signature(failure: Failure) -> Hashable:
    """What two failures of one cause have in common."""
    if failure.kind in (Kind.ENVIRONMENTAL, Kind.FLAKY) and failure.hint:
        return failure.hint
    message = gist(failure.message)
    # Two assertions can fail in the same words for different reasons. Two exceptions rarely do.
    if failure.expected is not None or _ASSERTION.search(message) or not message:
        return (message, failure.file, failure.line or failure.name)
    return message


def gist(message: str) -> str:
    """A message, less what changes from one run to the next."""
    return _INCIDENTAL.sub("", message[:2000])


def _importance(cause: Cause) -> tuple[object, ...]:
    first = cause[0]
    return (
        first.scope != Scope.SETUP,
        first.baseline == Baseline.PREEXISTING,
        _ORDER.index(first.kind),
        not first.proved,
        -len(cause),
    )
