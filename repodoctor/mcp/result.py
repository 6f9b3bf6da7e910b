"""The structured result of a tool that runs tests."""

from attrs import asdict
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from repodoctor.mcp.memory import describe
from repodoctor.model.case import Baseline, Failure, Scope
from repodoctor.model.diagnosis import Category, Kind
from repodoctor.model.report import Report, Verdict
from repodoctor.reports import agent
from repodoctor.reports.causes import group_by_cause
from repodoctor.reports.comparison import Comparison
from repodoctor.text import shorten

MAX_FAILURES = 50
MAX_TEXT = 500


class _Data(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class FailedTest(_Data):
    test_name: str
    file: str | None
    line: int | None
    message: str
    expected: str | None
    actual: str | None
    scope: Scope
    kind: Kind
    category: Category | None
    proved: bool = Field(description="Whether a rerun showed the kind.")
    evidence: str | None
    hint: str | None
    rerun: str | None
    baseline: Baseline | None


class SinceLastRun(_Data):
    fixed: int
    broke: int
    already_failing: int
    no_longer_run: int = Field(description="Tests that are now gone, skipped or out of reach.")


class SinceBase(_Data):
    fixed: list[str]
    removed: list[str] = Field(description="Tests that are gone, or newly skipped.")


class TestResult(_Data):
    summary: str
    framework: str = Field(description="With several suites, their frameworks joined by commas.")
    command: str = Field(description="With several suites, one on each line.")
    passed: int
    failed: int
    skipped: int
    total: int
    errors: int = Field(description="Failures outside any test, such as a file that does not load.")
    duration: float = Field(description="Seconds.")
    success: bool = Field(description="The run finished, a test passed, and nothing failed.")
    verdict: Verdict
    failures: list[FailedTest] = Field(description="One of each cause first, then the others.")
    failures_left_out: int
    since_last_run: SinceLastRun | None
    since_base: SinceBase | None
    warnings: list[str]
    output_tail: str


def tool_result(report: Report, change: Comparison | None = None) -> CallToolResult:
    verdict, _, rest = agent.render(report).partition("\n")
    summary = f"{verdict} {describe(change)}\n{rest}" if change else f"{verdict}\n{rest}"
    causes = group_by_cause(report.failures)
    failures = [cause[0] for cause in causes] + [f for cause in causes for f in cause[1:]]
    data = TestResult(
        summary=summary,
        framework=", ".join(dict.fromkeys(suite.framework for suite in report.suites)),
        command="\n".join(suite.command for suite in report.suites),
        passed=report.passed,
        failed=report.failed,
        skipped=report.skipped,
        total=report.total,
        errors=report.errors,
        duration=round(report.duration, 3),
        success=report.success,
        verdict=report.verdict,
        failures=[_failed_test(failure) for failure in failures[:MAX_FAILURES]],
        failures_left_out=len(failures[MAX_FAILURES:]),
        since_last_run=_counted(change) if change else None,
        since_base=SinceBase(**asdict(report.changes)) if report.changes else None,
        warnings=list(report.warnings),
        output_tail="\n".join(suite.ending for suite in report.suites)[-agent.MAX_TAIL :],
    )
    return CallToolResult(
        content=[TextContent(type="text", text=summary)],
        structured_content=data.model_dump(mode="json", by_alias=True),
    )


def _failed_test(failure: Failure) -> FailedTest:
    fields = asdict(failure)
    for name in ("message", "expected", "actual"):
        fields[name] = fields[name] and shorten(fields[name], MAX_TEXT)
    return FailedTest(test_name=failure.name, **fields)


def _counted(change: Comparison) -> SinceLastRun:
    return SinceLastRun(
        fixed=len(change.fixed),
        broke=len(change.broken),
        already_failing=len(change.still_failing),
        no_longer_run=len(change.lost),
    )
