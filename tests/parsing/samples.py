"""Real runners' output for small failing projects, and ways to read a text."""

import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import repodoctor
from repodoctor import Output, Status
from repodoctor.parsing.recognition import recognize
from repodoctor.plugins import Plugins

TESTS = Path(__file__).parent.parent


def recorded(name):
    """`jest/default.log` is a plugin's, and `node.tap` belongs to none."""
    plugin, _, file = name.rpartition("/")
    folder = TESTS / "plugins" / plugin if plugin else TESTS / "parsing"
    return (folder / "recorded" / file).read_bytes().decode()


def specimen(name):
    return (TESTS / "specimens" / f"{name}-mixed" / "console.log").read_text()


CONSOLES = {
    **{
        f"{runner}/{style}.log": recorded(f"{runner}/{style}.log")
        for runner, styles in {
            "vitest": ("default", "verbose", "vitest-1", "vitest-3"),
            "jest": ("default", "verbose"),
            "mocha": ("default", "dot"),
            "pytest": ("default", "verbose", "quiet", "xdist"),
            "node_test": ("default",),
            "go": ("verbose",),
            "cargo": ("nextest",),
        }.items()
        for style in styles
    },
    **{name: specimen(name) for name in ("vitest", "jest", "mocha", "pytest", "go", "cargo")},
}
REPORTS = {
    name: recorded(name)
    for name in (
        *("node.tap", "vitest.tap", "mocha.tap", "node.xml", "pytest.xml", "vitest.xml"),
        *("jest/report.json", "vitest/report.json", "mocha/report.json", "go/events.jsonl"),
    )
}


@cache
def _doctor():
    return repodoctor.Doctor()


@cache
def _parsers():
    return list(Plugins().registry.parsers.values())


def _with_file(text, read):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read(path)


def report_of(text, **options):
    return _with_file(text, lambda path: _doctor().parse(path, **options))


def results_of(text):
    """What the parsers find, without the cost of a diagnosis."""
    return _with_file(text, lambda path: recognize(Output(log=path), _parsers()))


def is_green(text):
    parts = results_of(text)
    statuses = {case.status for part in parts for case in part.cases}
    is_clean = all(part.finished and not part.errors for part in parts)
    return is_clean and statuses - {Status.SKIPPED} == {Status.PASSED}


def essence(text):
    """All that has to be the same however a log was kept."""
    parts = results_of(text)
    cases = [case for part in parts for case in part.cases]
    failures = [case.failure for case in cases if case.failure]
    failures += [error for part in parts for error in part.errors]
    return (
        all(part.finished for part in parts),
        Counter(case.status for case in cases),
        sorted(case.name for case in cases if case.status == Status.FAILED),
        Counter((f.line, f.message.split("\n")[0], f.expected, f.actual) for f in failures),
    )


def rows(report, *fields):
    return [tuple(getattr(failure, field) for field in fields) for failure in report.failures]
