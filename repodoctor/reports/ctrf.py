"""The Common Test Report Format."""

import json
import math
import time
from collections import Counter
from typing import Any

from repodoctor.model.case import Case
from repodoctor.model.diagnosis import Kind
from repodoctor.model.report import Report
from repodoctor.reports.entries import diagnosis, groups, marks


def render(report: Report) -> str:
    tests = [_test(case, group.name) for group in groups(report) for case in group.tests]
    counts = Counter(test["status"] for test in tests)
    frameworks = {suite.framework for suite in report.suites}
    stop = _milliseconds(time.time())
    results = {
        "tool": {"name": frameworks.pop() if len(frameworks) == 1 else "repodoctor"},
        "summary": {
            "tests": len(tests),
            **{name: counts[name] for name in ("passed", "failed", "skipped", "pending", "other")},
            "start": stop - _milliseconds(report.duration),
            "stop": stop,
        },
        "tests": tests,
        "extra": {"repodoctor": {"verdict": report.verdict, "warnings": report.warnings}},
    }
    data = {"reportFormat": "CTRF", "specVersion": "0.0.0", "generatedBy": "repodoctor"}
    return json.dumps({**data, "results": results}, indent=2, ensure_ascii=False) + "\n"


def _test(case: Case, suite: str) -> dict[str, Any]:
    test: dict[str, Any] = {
        "name": case.name or "unnamed test",
        "status": case.status,
        "duration": _milliseconds(case.duration or 0),
        "suite": [suite, case.group] if case.group else [suite],
        "filePath": case.file,
    }
    if failure := case.failure:
        test |= {
            "message": failure.message,
            "trace": f"{diagnosis(failure)}\n\n{failure.details}".rstrip(),
            "line": failure.line,
            "flaky": failure.kind == Kind.FLAKY or None,
            "stdout": failure.output.splitlines() or None,
            "extra": {"repodoctor": marks(failure)},
        }
    return {key: value for key, value in test.items() if value is not None}


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000) if math.isfinite(seconds) else 0
