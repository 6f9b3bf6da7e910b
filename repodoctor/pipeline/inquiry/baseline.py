"""Holding failures against the base."""

from collections.abc import Sequence

from attrs import evolve

from repodoctor.model.case import Baseline, Status
from repodoctor.model.diagnosis import Category, Kind
from repodoctor.model.report import Changes
from repodoctor.pipeline.copy import Copy
from repodoctor.pipeline.inquiry.base import Base, Entries, Entry, index
from repodoctor.pipeline.inquiry.lab import Lab, Outcomes
from repodoctor.pipeline.inquiry.reruns import give_company
from repodoctor.pipeline.inquiry.suspect import Seen, Suspect, quoted
from repodoctor.pipeline.testing import counterpart


def compare(labs: Sequence[Lab], head: Copy, then: Entries) -> Changes:
    """Mark each failure as new or preexisting, and list what else has changed."""
    rows = list(index([lab.first for lab in labs], head))
    suspects = {id(suspect.origin): suspect for lab in labs for suspect in lab.suspects}
    passing = {entry.suite for entry in then.values() if entry.status == Status.PASSED}
    for key, entry, origin in rows:
        if suspect := suspects.get(id(origin)):
            # An error has no counterpart that passed, only a suite that ran without it.
            _mark(suspect, entry, then.get(key), ran=entry.suite in passing)

    now = {key: entry for key, entry, _ in rows}
    # A test behind a broken file or a crash is out of reach, not removed.
    troubled = {entry.suite for entry in now.values() if entry.is_error}
    fixed, removed = [], []
    for key, old in then.items():
        status = now[key].status if key in now else None
        if old.status == Status.FAILED and status == Status.PASSED:
            fixed.append(old.name)
        elif status is None and old.is_error:
            fixed += [old.name] * (old.suite not in troubled)
        elif old.status != Status.SKIPPED and old.name:
            is_gone = status is None and old.suite not in troubled
            removed += [old.name] * (is_gone or status == Status.SKIPPED)
    return Changes(fixed=tuple(fixed), removed=tuple(removed))


def _mark(suspect: Suspect, now: Entry, then: Entry | None, *, ran: bool) -> None:
    is_old = then is not None and then.status in (Status.FAILED, Status.UNFINISHED)
    baseline = Baseline.PREEXISTING if is_old else Baseline.NEW
    suspect.failure = evolve(suspect.failure, baseline=baseline)
    if then and is_old:
        suspect.error_on_base = then.message if then.message != now.message else None
    elif (then and then.status == Status.PASSED) or (ran and not suspect.case):
        suspect.passes_on_base = True
    elif suspect.case:
        suspect.notes.append("The base skips this test." if then else "The base has no such test.")


def confirm(lab: Lab, head: Copy, base: Base, times: int) -> None:
    """Rerun new failures on the base, where one pass may have been luck."""
    suspects = [s for s in lab.suspects if s.passes_on_base and s.reruns]
    if not suspects or not (job := counterpart(lab.job.suite, list(head.plans), base.jobs())):
        return
    seen = lab.observe(suspects, job)
    # What fails there without the tests before it proves nothing until it has them.
    lonely = [s for s, outcome in seen.items() if outcome != Seen.PASSED and not s.passes]
    if lonely := give_company(lab, lonely):
        for suspect in lonely:
            suspect.reruns.clear()
        list(lab.reruns(lonely, times))
        seen |= lab.observe(lonely, job)
    _record(seen)
    if tests := [suspect for suspect in suspects if suspect.case]:
        for seen in lab.observations(tests, job, times - 1):
            _record(seen)


def _record(seen: Outcomes) -> None:
    for suspect, outcome in seen.items():
        suspect.on_base.append(outcome)


def conclude(suspect: Suspect) -> None:
    """A steady failure that passes on the base is a regression, whatever else was thought."""
    if suspect.error_on_base is not None and suspect.failure.category != Category.RANDOM:
        before = quoted(suspect.error_on_base.partition("\n")[0])
        suspect.notes.append(f"It now fails differently: on the base it was {before}.")
    if not suspect.passes_on_base:
        return
    passes, failures = 1 + suspect.on_base.count(Seen.PASSED), suspect.on_base.count(Seen.FAILED)
    counts = f"passed {passes} of {passes + failures} on the base"
    failure = suspect.failure
    if failures and passes > 1:
        here = f"It failed {suspect.failures} of {suspect.failures + suspect.passes} runs here"
        suspect.settle_as_random(f"{here} and {counts}, so it comes and goes there too.")
        suspect.failure = evolve(suspect.failure, baseline=Baseline.PREEXISTING)
    elif failure.polluter or not (suspect.passes or suspect.settled):
        here = f"It failed {suspect.failures} of {suspect.failures} runs here, and {counts}."
        suspect.settled = True
        suspect.failure = evolve(
            failure,
            kind=Kind.REGRESSION,
            category=None,
            proved=bool(suspect.reruns) and not failures,
            evidence=f"{failure.evidence} It {counts}." if failure.polluter else here,
            hint=failure.hint if failure.polluter or failure.kind == Kind.REGRESSION else None,
        )
    else:
        suspect.notes.append(f"It {counts}.")
