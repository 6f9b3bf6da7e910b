"""What the repositories of a batch have in common."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from attrs import Factory, define, frozen

from repodoctor.batch.targets import Target
from repodoctor.model.case import Failure, Scope
from repodoctor.model.diagnosis import Category, Kind
from repodoctor.model.report import Report, Verdict
from repodoctor.reports.wording import plural, verdict_line
from repodoctor.text import shorten

_TITLES = {
    Kind.REGRESSION: "Regressions",
    Kind.ENVIRONMENTAL: "Environment",
    Kind.FLAKY: "Flaky",
    Kind.UNKNOWN: "Unexplained",
}
VERDICTS = {
    Verdict.FAILED: "failed",
    Verdict.INCOMPLETE: "incomplete",
    Verdict.SETUP_FAILED: "could not be set up",
    Verdict.NO_TESTS: "ran no tests",
    Verdict.PASSED: "passed",
}
"""The worst first."""


@frozen
class Row:
    target: Target
    report: Report


@define(kw_only=True)
class SharedCause:
    kind: Kind
    category: Category | None
    in_setup: bool
    repositories: Counter[str] = Factory(Counter)
    """With the number of failures in each."""
    hints: Counter[str] = Factory(Counter)
    """With the number of repositories that were given each."""

    @property
    def title(self) -> str:
        title = "Set-up failed" if self.in_setup else _TITLES[self.kind]
        return f"{title} ({self.category})" if self.category else title

    @property
    def failures(self) -> int:
        return self.repositories.total()

    @property
    def advice(self) -> str:
        """The commonest hint, and how far it goes."""
        for hint, times in self.hints.most_common(1):
            everywhere = len(self.repositories)
            return hint if times == everywhere else f"For {times:,} of {everywhere:,}: {hint}"
        return ""


@frozen
class Summary:
    rows: Sequence[Row]

    @cached_property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(row.report.verdict for row in self.rows)

    @property
    def success(self) -> bool:
        return self.verdicts.keys() == {Verdict.PASSED}

    @property
    def verdict_line(self) -> str:
        total, passed = len(self.rows), self.verdicts[Verdict.PASSED]
        others = [v for v in VERDICTS if self.verdicts[v] and v != Verdict.PASSED]
        rest = ", ".join(f"{self.verdicts[verdict]:,} {VERDICTS[verdict]}" for verdict in others)
        tests = plural(sum(row.report.total for row in self.rows), "test")
        return f"{passed:,} of {total:,} passed: {rest}{'; ' * bool(rest)}{tests} in all."

    @property
    def worst_first(self) -> list[Row]:
        return sorted(self.rows, key=lambda row: list(VERDICTS).index(row.report.verdict))

    @cached_property
    def causes(self) -> list[SharedCause]:
        """Ranked by the repositories that have them, since one can have a thousand failures."""
        causes: dict[object, SharedCause] = {}
        for row in self.rows:
            hinted = set()
            for failure in row.report.failures:
                kind, category, in_setup = key = _key(failure)
                if key not in causes:
                    causes[key] = SharedCause(kind=kind, category=category, in_setup=in_setup)
                causes[key].repositories[str(row.target)] += 1
                if failure.hint and kind != Kind.REGRESSION and (key, failure.hint) not in hinted:
                    hinted.add((key, failure.hint))
                    causes[key].hints[failure.hint] += 1
        return sorted(causes.values(), key=lambda c: (-len(c.repositories), -c.failures))


def obstacle(report: Report) -> str:
    """What stopped the set-up or the run, if anything did, in one line."""
    stops = (f.message for f in report.failures if f.scope in (Scope.SETUP, Scope.RUN))
    return shorten(next(stops, "").strip().partition("\n")[0], 200)


def outcome_line(report: Report) -> str:
    if report.verdict == Verdict.SETUP_FAILED:
        return f"Set-up failed: {obstacle(report)}"
    return verdict_line(report)


def _key(failure: Failure) -> tuple[Kind, Category | None, bool]:
    in_setup = failure.scope == Scope.SETUP
    kind = Kind.UNKNOWN if in_setup and not failure.category else failure.kind
    return kind, failure.category, in_setup
