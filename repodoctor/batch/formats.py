"""A batch's summary as Markdown, JSON or HTML."""

import json
from collections.abc import Callable, Iterable, Sequence

from repodoctor.batch import html
from repodoctor.batch.summary import SharedCause, Summary, obstacle
from repodoctor.model.report import Report
from repodoctor.reports.escaping import code, prose
from repodoctor.reports.json_report import SCHEMA_VERSION

MAX_ROWS = 100
_MAX_NAMED = 3
_COUNTS = ("passed", "failed", "skipped", "errors")


def to_markdown(summary: Summary) -> str:
    parts = ["# repodoctor batch", f"**Verdict:** {summary.verdict_line}"]
    if summary.causes:
        headings = ("Cause", "Repositories", "Failures", "Such as", "Advice")
        parts += "## Causes", _table(headings, map(_cause_cells, summary.causes))
    rows = (
        (
            code(str(row.target)),
            _verdict_cell(row.report),
            *(f"{getattr(row.report, name):,}" for name in _COUNTS),
            f"{row.report.duration:.1f}",
        )
        for row in summary.worst_first[:MAX_ROWS]
    )
    columns = ("Repository", "Verdict", *map(str.capitalize, _COUNTS), "Seconds")
    parts += "## Repositories", _table(columns, rows)
    if len(summary.rows) > MAX_ROWS:
        parts.append(f"{len(summary.rows) - MAX_ROWS:,} more are in `--format json`.")
    return "\n\n".join(parts) + "\n"


def _verdict_cell(report: Report) -> str:
    why = obstacle(report)
    return f"{report.verdict}: {code(why)}" if why else report.verdict


def _cause_cells(cause: SharedCause) -> Sequence[str]:
    return (
        cause.title,
        f"{len(cause.repositories):,}",
        f"{cause.failures:,}",
        ", ".join(code(name, 80) for name, _ in cause.repositories.most_common(_MAX_NAMED)),
        prose(cause.advice),
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    # A bar ends a cell even inside a code span.
    lines = (headings, ["---"] * len(headings), *rows)
    cells = ((cell.replace("\\|", "|").replace("|", "\\|") for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def to_json(summary: Summary) -> str:
    causes = [
        {
            "kind": cause.kind,
            "category": cause.category,
            "setup": cause.in_setup,
            "failures": cause.failures,
            "repositories": dict(cause.repositories.most_common()),
            "hints": dict(cause.hints.most_common()),
        }
        for cause in summary.causes
    ]
    repositories = [
        {
            "source": row.target.label,
            "ref": row.target.ref,
            "report": row.target.file_name,
            **{name: getattr(row.report, name) for name in ("commit", "verdict", *_COUNTS)},
            "duration": round(row.report.duration, 3),
        }
        for row in summary.rows
    ]
    data = {
        "schema_version": SCHEMA_VERSION,
        "success": summary.success,
        "verdicts": summary.verdicts,
        "causes": causes,
        "repositories": repositories,
    }
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Summary], str]] = {
    "markdown": to_markdown,
    "json": to_json,
    "html": html.render,
}
