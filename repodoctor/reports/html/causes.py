"""A cause, which folds open to its diff, its evidence and its other failures."""

from collections.abc import Iterator

from repodoctor.model.case import Failure, Scope
from repodoctor.model.report import Report
from repodoctor.reports import wording
from repodoctor.reports.causes import Cause
from repodoctor.reports.html.diff import diff
from repodoctor.reports.html.markup import Content, Markup, prose, tag
from repodoctor.reports.html.page import facts, fold, listing
from repodoctor.text import shorten

TONES = {
    "regression": "regression",
    "unknown": "unexplained",
    "environmental": "environmental",
    "flaky": "flaky",
}
"""A failure's tone is its kind. These are their labels."""
_TEXT_BUDGET = 5_000_000
_MIN_TEXT_LENGTH = 500


def text_limit(failures: int) -> int:
    """The more failures, the less of each stack, so that the page stays one that opens."""
    return max(_TEXT_BUDGET // max(failures, 1), _MIN_TEXT_LENGTH)


def cause_fold(report: Report, cause: Cause, *, limit: int, is_open: bool = False) -> Markup:
    """`limit` is for the length of each stack and output."""
    first, *others = cause
    more = tag("i", f" and {len(others):,} more") if others else None
    title = (first.name or "unnamed test", more)
    body = list(_body(report, first, limit))
    if others:
        body += (
            tag("h3", "Same cause"),
            listing((_other(f, first, limit) for f in others), "Failures"),
        )
    return fold(
        first.kind,
        title,
        tag("samp", _headline(first)),
        wording.judgement(first),
        body,
        is_open=is_open,
    )


def _other(failure: Failure, first: Failure, limit: int) -> Markup:
    message = failure.message != first.message and failure.message
    texts = (message, failure.rerun, failure.details)
    body = (_block(text, limit // 2) for text in texts if text)
    return fold(
        "member", failure.name, None, wording.place(failure), list(body) or _headline(failure)
    )


def _body(report: Report, failure: Failure, limit: int) -> Iterator[Markup]:
    suite = None if failure.suite is None else report.suites[failure.suite]
    known: dict[str, Content] = {
        "At": (place := wording.place(failure)) and tag("code", place),
        "Suite": f"{suite.framework} in {suite.directory}".removesuffix(" in .") if suite else "",
        "Evidence": failure.evidence and prose(failure.evidence),
        "Broken by": failure.polluter and tag("code", failure.polluter),
        "First bad commit": failure.first_bad_commit and tag("code", failure.first_bad_commit),
        "What to do": failure.hint and prose(failure.hint),
        "Rerun": failure.rerun and tag("code.command", failure.rerun),
    }
    yield facts(known)
    if failure.expected is not None and failure.actual is not None:
        yield diff(shorten(failure.expected, limit), shorten(failure.actual, limit))
    ending = suite.tail if suite and failure.scope != Scope.TEST else ""
    texts = {
        "Error": "" if failure.message.strip() == _headline(failure) else failure.message,
        "Details": failure.details,
        "Output": failure.output or ending,
    }
    for title, text in texts.items():
        if text.strip():
            yield from (tag("h3", title), _block(text, limit))


def _headline(failure: Failure) -> str:
    first, _, rest = failure.message.strip().partition("\n")
    # Such a line only announces what follows, and reads the same for many failures.
    if first.endswith(":") and failure.expected is not None:
        first = f"{first} expected {failure.expected[:100]}, got {(failure.actual or '')[:100]}"
    elif first.endswith(":"):
        first = f"{first} {rest[:200]}".rstrip()
    return shorten(first, 300)


def _block(text: str, limit: int) -> Markup:
    return tag("pre", shorten(text.strip("\n"), limit))
