"""`parse` as a command: files, folders and standard input."""

import json

from tests.parsing.samples import CONSOLES, REPORTS
from tests.support import cli, write


def parsed(*arguments, **options):
    done = cli("parse", *arguments, "--format", "json", **options)
    return done.returncode, json.loads(done.stdout)


def test_standard_input():
    status, report = parsed("-", input=CONSOLES["jest/default.log"])
    assert (status, report["passed"], report["failed"]) == (1, 5, 6)


def test_a_folder_passes_over_files_without_results(tmp_path):
    files = {"a.xml": REPORTS["pytest.xml"], "b/c.tap": REPORTS["node.tap"], "notes.txt": "hello"}
    _, report = parsed(write(tmp_path, files))
    assert (report["verdict"], report["passed"], len(report["suites"])) == ("failed", 5, 2)
    (warning,) = report["warnings"]
    assert "notes.txt holds no test results" in warning


def test_a_named_file_without_results_has_no_verdict(tmp_path):
    done = cli("parse", write(tmp_path, {"notes.txt": "hello"}) / "notes.txt")
    assert done.returncode == 3
    assert "notes.txt holds no test results" in done.stderr


def test_the_parser_can_be_named():
    assert parsed("-", "--parser", "tap", input=REPORTS["node.tap"])[1]["failed"] == 1
    assert parsed("-", "--parser", "junit", input=REPORTS["node.tap"])[0] == 3
    unknown = cli("parse", "-", "--parser", "nope", input="")
    assert (unknown.returncode, "junit" in unknown.stderr) == (2, True)


def test_our_own_report_reads_back_unchanged():
    _, first = parsed("-", input=CONSOLES["vitest"])
    assert parsed("-", input=json.dumps(first)) == (1, first)
