"""How one run of some tests differs from an earlier one."""

import re
from collections import Counter, deque
from collections.abc import Mapping
from typing import NamedTuple

from attrs import frozen

from repodoctor.model.case import Case, Failure, Scope, Status
from repodoctor.model.report import Report

_LINE = re.compile(r" ?\(line \d+\)")


class Key(NamedTuple):
    """What identifies a test, or an error outside any test, from one run to the next."""

    suite: str
    scope: Scope
    group: str
    file: str | None
    name: str
    twin: int
    """How many of the same name came before it."""


Outcomes = Mapping[Key, Status]


@frozen(kw_only=True)
class Comparison:
    fixed: tuple[Key, ...]
    broken: tuple[Key, ...]
    """Failing now, and not before. A new test that fails is among them."""
    still_failing: tuple[Key, ...]
    lost: tuple[Key, ...]
    """Tests that ran before, and are now gone or skipped."""
    added: tuple[Key, ...]
    """Tests that were not there before."""


def steady_name(case: Case | Failure) -> str:
    """Some runners put a line number in a name, and any edit above it moves that."""
    return _LINE.sub("", case.name)


def outcomes(report: Report) -> dict[Key, Status]:
    suites = [_suite_of(report, position) for position in range(len(report.suites))]
    rows = [
        (label, Scope.TEST, case.group, case.file, steady_name(case), case.status)
        for label, suite in zip(suites, report.suites, strict=True)
        for case in suite.cases
    ]
    rows += [
        (_suite_of(report, e.suite), e.scope, "", e.file, steady_name(e), Status.FAILED)
        for e in report.failures
        if e.scope != Scope.TEST
    ]
    seen: Counter[object] = Counter()
    found = {}
    for row in rows:
        found[Key(*row[:5], seen[row[:5]])] = row[5]
        seen[row[:5]] += 1
    return found


def failures_by_key(report: Report) -> dict[Key, Failure]:
    """A failure does not carry its case's group, so namesakes are paired in their order."""
    waiting: dict[object, deque[Failure]] = {}
    for failure in report.failures:
        place = (_suite_of(report, failure.suite), failure.scope, steady_name(failure))
        waiting.setdefault(place, deque()).append(failure)
    found = {}
    for key, status in outcomes(report).items():
        if status == Status.FAILED and (queue := waiting.get((key.suite, key.scope, key.name))):
            found[key] = queue.popleft()
    return found


def _suite_of(report: Report, position: int | None) -> str:
    if position is None:
        return ""
    return f"{report.suites[position].framework} {report.suites[position].directory}"


def compare(before: Outcomes, after: Outcomes) -> Comparison:
    failed = [key for key, status in before.items() if status == Status.FAILED]
    failing = [key for key, status in after.items() if status == Status.FAILED]
    return Comparison(
        fixed=tuple(key for key in failed if _is_cured(key, before, after)),
        broken=tuple(key for key in failing if before.get(key) != Status.FAILED),
        still_failing=tuple(key for key in failing if before.get(key) == Status.FAILED),
        lost=tuple(
            key
            for key, status in before.items()
            if key.scope == Scope.TEST
            and status != Status.SKIPPED
            and after.get(key, Status.SKIPPED) == Status.SKIPPED
        ),
        added=tuple(key for key in after if key.scope == Scope.TEST and key not in before),
    )


def _is_cured(key: Key, before: Outcomes, after: Outcomes) -> bool:
    if key.scope == Scope.TEST or key in after:
        return after.get(key) == Status.PASSED
    # An error also vanishes with the file that had it, so the tests behind it must have run.
    return any(
        other.scope == Scope.TEST
        and status in (Status.PASSED, Status.FAILED)
        and key.suite in ("", other.suite)
        and (key.scope != Scope.FILE or other not in before or other.file == key.file)
        for other, status in after.items()
    )
