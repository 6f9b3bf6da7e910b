"""What the server remembers from one call to the next."""

from collections.abc import Hashable

from repodoctor.errors import UsageError
from repodoctor.model.case import Failure, Scope
from repodoctor.model.report import Report, Verdict
from repodoctor.reports.agent import listed
from repodoctor.reports.comparison import Comparison, Outcomes, compare, outcomes


class Memory:
    def __init__(self) -> None:
        self._outcomes: dict[Hashable, Outcomes] = {}
        self.latest: Report | None = None

    def since_last(self, selection: Hashable, report: Report) -> Comparison | None:
        """Hold a run against the last of the same selection, and remember it for the next."""
        before, now = self._outcomes.get(selection), outcomes(report)
        # Tests behind a broken file or a timeout are out of sight, and keep their last status.
        is_partial = report.errors or report.verdict == Verdict.INCOMPLETE
        hidden = before.items() if before and is_partial else ()
        self._outcomes[selection] = {k: s for k, s in hidden if k.scope == Scope.TEST} | now
        return None if before is None else compare(before, now)

    def failures(self, name: str) -> list[Failure]:
        """Those of the latest run that have this name, or else whose names contain it."""
        if self.latest is None:
            raise UsageError("no tests have run yet; call run_tests first")
        failures = self.latest.failures
        found = [f for f in failures if f.name == name] or [f for f in failures if name in f.name]
        if not found:
            names = listed([failure.name for failure in failures]) or "nothing"
            raise UsageError(f"the latest run has no failure of that name; in it, {names} failed")
        return found


def describe(change: Comparison) -> str:
    line = (
        f"Since the last run: fixed {len(change.fixed)}, broke {len(change.broken)}, "
        f"{len(change.still_failing)} already failing."
    )
    for title, keys in (("Broke", change.broken), ("No longer run", change.lost)):
        line += f" {title}: {listed([key.name for key in keys])}." if keys else ""
    return line
