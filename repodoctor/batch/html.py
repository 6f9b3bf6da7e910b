"""The page of a batch."""

from repodoctor.batch.summary import VERDICTS, Row, SharedCause, Summary, outcome_line
from repodoctor.model.report import Verdict
from repodoctor.reports import wording
from repodoctor.reports.causes import group_by_cause
from repodoctor.reports.html import page
from repodoctor.reports.html.causes import cause_fold, text_limit
from repodoctor.reports.html.markup import Markup, prose, tag
from repodoctor.reports.html.report import outcomes_of

_MAX_HINTS = 5


def render(summary: Summary) -> str:
    outcomes = {(str(v), VERDICTS[v]): summary.verdicts[v] for v in (Verdict.PASSED, *VERDICTS)}
    tones = {tone: label.capitalize() for (tone, label), count in outcomes.items() if count}
    tone = Verdict.PASSED if summary.success else Verdict.FAILED
    limit = text_limit(sum(len(row.report.failures) for row in summary.rows))
    repositories = (_repository(row, limit) for row in summary.worst_first)
    causes = [_cause(cause) for cause in summary.causes]
    return page.document(
        summary.verdict_line.partition(":")[0],
        page.header(tone, "batch", summary.verdict_line, outcomes),
        page.section("Causes across repositories", causes) if causes else None,
        page.section(
            "Repositories", page.filter_bar(tones), page.listing(repositories, "Repositories")
        ),
        page.section(
            "Where the time went",
            page.times((str(row.target), row.report.duration) for row in summary.rows),
        ),
    )


def _cause(cause: SharedCause) -> Markup:
    count = len(cause.repositories)
    spread = f"{count:,} {'repository' if count == 1 else 'repositories'}"
    hints = [
        tag("li", prose(hint), tag("small", f" ({times:,} of {count:,})"))
        for hint, times in cause.hints.most_common(_MAX_HINTS)
    ]
    places = (
        tag("li", name, tag("small", f" ({wording.plural(failures, 'failure')})"))
        for name, failures in cause.repositories.most_common()
    )
    return page.fold(
        Verdict.SETUP_FAILED if cause.in_setup else cause.kind,
        cause.title,
        prose(cause.advice),
        f"{spread}, {wording.plural(cause.failures, 'failure')}",
        hints and (tag("h3", "What to do"), tag("ul", hints)),
        tag("h3", "Where"),
        tag("ul.scroll", places),
    )


def _repository(row: Row, limit: int) -> Markup:
    report = row.report
    folds = [cause_fold(report, cause, limit=limit) for cause in group_by_cause(report.failures)]
    line = outcome_line(report)
    facts = {"Commit": report.commit, "Report": row.target.file_name}
    return page.fold(
        report.verdict,
        str(row.target),
        prose(line.partition(": ")[2] or line),
        (VERDICTS[report.verdict].capitalize(), page.bar(outcomes_of(report))),
        page.facts({name: text and tag("code", text) for name, text in facts.items()}),
        (tag("p", "Warning: ", prose(warning)) for warning in report.warnings),
        folds and page.listing(folds, "Causes"),
    )
