"""What the comment, the job summary and the step's outputs say."""

from collections.abc import Iterator
from urllib.parse import quote

from attrs import evolve

from repodoctor.github.client import MAX_BODY_LENGTH
from repodoctor.model.case import Baseline
from repodoctor.model.diagnosis import Kind
from repodoctor.model.report import Report
from repodoctor.reports import markdown
from repodoctor.reports.escaping import code
from repodoctor.reports.wording import verdict_line

MAX_SUMMARY_BYTES = 1024 * 1024 - 1
_SHORTENED = "Details were left out to fit GitHub's limit. The JSON report has them all."


def marker(name: str) -> str:
    """The hidden first line by which a later run finds the comment."""
    return f"<!-- repodoctor report {quote(name, safe='')}".rstrip() + " -->"


def comment_text(report: Report, name: str, run_url: str | None) -> str:
    parts = filter(None, (name and code(name), run_url and f"[Workflow run]({run_url})"))
    footer = f"\n{' · '.join(parts)}".rstrip()
    return fitted(report, MAX_BODY_LENGTH - len(f"{marker(name)}\n{footer}".encode())) + footer


def fitted(report: Report, limit: int) -> str:
    """The fullest Markdown of at most `limit` bytes. Whole parts go, so no fence is left open."""
    for text in _fullest_first(report):
        if len(text.encode()) <= limit:
            break
    return text


def _fullest_first(report: Report) -> Iterator[str]:
    yield markdown.render(report)
    failures = tuple(evolve(failure, rerun=None) for failure in report.failures)
    lean = evolve(report, failures=failures, steps=(), not_run=(), explanation=None)
    for causes in (10, 5, 2, 1):
        yield f"{markdown.render(lean, max_causes=causes)}\n{_SHORTENED}\n"
    yield f"# repodoctor report\n\n**Verdict:** {verdict_line(report)}\n\n{_SHORTENED}\n"


def outputs(report: Report) -> dict[str, object]:
    failures = report.failures
    return {
        "verdict": report.verdict,
        **{name: getattr(report, name) for name in ("passed", "failed", "skipped", "errors")},
        "new": sum(failure.baseline != Baseline.PREEXISTING for failure in failures),
        "regressions": sum(failure.kind == Kind.REGRESSION for failure in failures),
    }
