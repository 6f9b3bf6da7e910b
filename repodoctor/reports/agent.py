"""A report for a coding agent: short, plain, and with every cause once.

Only our own words start a line, so nothing that a test prints can pass for a verdict.
"""

from collections.abc import Iterator, Sequence

from repodoctor.model.case import Failure, Scope
from repodoctor.model.diagnosis import Kind
from repodoctor.model.report import Report, Verdict
from repodoctor.reports import wording
from repodoctor.reports.causes import Cause, group_by_cause
from repodoctor.text import shorten

MAX_CAUSES = 10
MAX_TAIL = 2000
_MAX_LINES = 8
_MAX_WIDTH = 240
_MAX_NOTES = 3


def render(report: Report) -> str:
    notes = list(_notes(report))
    if report.success:
        lines = [" ".join([wording.verdict_line(report), *notes])]
    else:
        lines = [wording.verdict_line(report), *_causes(report), *notes]
    if report.explanation:
        guesses = "\n".join(wording.hypotheses(report.explanation))
        lines += [f"{wording.HYPOTHESES}:", *_indented(guesses)]
    if unread := "\n".join(suite.tail for suite in report.suites if suite.tail):
        lines += ["Not all of the output could be read. It ends:", *_indented(unread[-MAX_TAIL:])]
    return "\n".join(lines) + "\n"


def in_full(failure: Failure) -> str:
    """All that is known about one failure."""
    parts = {
        "at": wording.place(failure),
        "verdict": wording.judgement(failure),
        "evidence": failure.evidence,
        "hint": failure.hint,
        "message": failure.message,
        "expected": failure.expected,
        "actual": failure.actual,
        "details": failure.details,
        "printed": failure.output,
        "rerun": failure.rerun,
    }
    lines = [f"Failure: {_one_line(failure.name)}"]
    for title, text in parts.items():
        lines += _indented(f"{title}: {text}") if text else []
    return "\n".join(lines) + "\n"


def listed(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(_one_line(name) for name in names[:limit]) + more


def _causes(report: Report) -> Iterator[str]:
    causes = group_by_cause(report.failures)
    for number, cause in enumerate(causes[:MAX_CAUSES], 1):
        yield f"{number}. {listed([failure.name for failure in cause], 1)}"
        yield from _indented("\n".join(_account(report, cause)))
    if hidden := causes[MAX_CAUSES:]:
        failures = wording.plural(sum(map(len, hidden)), "failure")
        yield f"{wording.plural(len(hidden), 'more cause')} ({failures}) not shown."


def _account(report: Report, cause: Cause) -> Iterator[str]:
    first = cause[0]
    place = wording.place(first)
    yield wording.judgement(first) + (f", at {place}" if place else "")
    yield from _excerpt(_error(first))
    for title, value in (("expected", first.expected), ("actual", first.actual)):
        if value is not None:
            yield f"{title}: {_one_line(value)}"
    has_tail = first.suite is not None and report.suites[first.suite].tail
    if first.scope in (Scope.RUN, Scope.SETUP) and not has_tail:
        ending = (first.details or first.output).splitlines()[-_MAX_LINES:]
        yield from _excerpt([line for line in ending if line.strip() not in first.message])
    if first.proved and first.evidence:
        yield f"evidence: {_one_line(first.evidence)}"
    if first.hint and (first.kind != Kind.REGRESSION or first.scope == Scope.SETUP):
        yield f"hint: {_one_line(first.hint, 400)}"
    if first.rerun:
        yield f"rerun: {first.rerun}"


def _error(failure: Failure) -> list[str]:
    """The message, less the lines that only repeat the expected and the actual value."""
    summary, *rest = failure.message.strip().splitlines() or [""]
    values = [value.strip() for value in (failure.expected, failure.actual) if value]
    return [summary, *(line for line in rest if _without_label(line) not in values)]


def _without_label(line: str) -> str:
    return (line.partition(": ")[2] or line.lstrip(" +-")).strip()


def _excerpt(lines: Sequence[str]) -> list[str]:
    filled = [shorten(line.rstrip(), _MAX_WIDTH) for line in lines if line.strip()]
    return filled[:_MAX_LINES] + ["…"] * (len(filled) > _MAX_LINES)


def _notes(report: Report) -> Iterator[str]:
    if report.verdict == Verdict.NO_TESTS:
        yield from (text for text, _ in wording.next_steps(report, ()))
    if report.changes and report.changes.fixed:
        yield f"Fixed since the base: {listed(report.changes.fixed)}."
    if report.changes and report.changes.removed:
        yield f"Removed or newly skipped since the base: {listed(report.changes.removed)}."
    if report.warnings:
        yield f"Warning: {listed(report.warnings, _MAX_NOTES)}"


def _one_line(text: str, limit: int = _MAX_WIDTH) -> str:
    return shorten("\\n".join(text.splitlines()), limit)


def _indented(text: str) -> list[str]:
    return [f"  {line}".rstrip() for line in text.splitlines()]
