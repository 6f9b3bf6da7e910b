"""What each runner prints, in each of its styles, for the same small project."""

import re

import pytest

from tests.parsing.samples import CONSOLES, recorded, report_of, rows
from tests.support import counts, failure

STYLES = {
    "vitest": ((5, 6, 2, 1), "default verbose vitest-3 stderr-first stderr-last"),
    "jest": ((5, 6, 2, 1), "default verbose jest-27"),
    "mocha": ((4, 6, 1, 0), "default dot min mocha-8"),
    "pytest": (
        (3, 6, 2, 1),
        "default verbose quiet short line native uncaptured xdist reruns pytest-6 sugar",
    ),
}


@pytest.mark.parametrize(
    ("runner", "style"),
    [(runner, style) for runner, (_, styles) in STYLES.items() for style in styles.split()],
)
def test_every_style_gives_the_same_tests(runner, style):
    report = report_of(recorded(f"{runner}/{style}.log"))
    assert [suite.framework for suite in report.suites] == [runner]
    assert (report.verdict, counts(report)) == ("failed", STYLES[runner][0])
    usual = report_of(recorded(f"{runner}/default.log"))
    assert sorted(rows(report, "name")) == sorted(rows(usual, "name"))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        *(("vitest/default.log", 3), ("jest/default.log", 3), ("mocha/default.log", 4)),
        *(("jest/report.json", 3), ("mocha/report.json", 4), ("vitest.tap", 3), ("node.tap", 5)),
    ],
)
def test_a_comparison_has_its_place_and_both_values(name, line):
    found = failure(report_of(recorded(name)), "waits")
    assert found.file.endswith(("cart.test.js", "cart.js"))
    assert (found.line, found.expected, found.actual, found.kind) == (line, "3", "2", "regression")


@pytest.mark.parametrize("runner", STYLES)
def test_a_log_is_diagnosed_like_a_run(runner):
    found = failure(report_of(recorded(f"{runner}/default.log")), "connects")
    assert (found.kind, found.category) == ("environmental", "service")


@pytest.mark.parametrize("runner", ["vitest", "jest", "mocha"])
def test_names_keep_their_spaces_repeats_and_own_durations(runner):
    names = [name for (name,) in rows(report_of(recorded(f"{runner}/default.log")), "name")]
    assert names.count("cart > twice") == 2
    assert "cart > with a | in it > throws" in names
    assert {"cart > waits (5 ms)", "cart > waits (5ms)"} & set(names)


@pytest.mark.parametrize(
    "name",
    ["vitest/default.log", "jest/default.log", "pytest/default.log", "pytest.xml", "node.tap"],
)
def test_a_file_that_does_not_load_is_an_error(name):
    found = failure(report_of(recorded(name)), "broken")
    assert (found.scope, found.category) == ("file", "dependency")


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("vitest/verbose.log", " Test Files "),
        ("jest/verbose.log", "Test Suites:"),
        ("pytest/verbose.log", "short test summary info"),
    ],
)
def test_counts_outlast_a_lost_summary(name, summary):
    whole = CONSOLES[name]
    report = report_of(whole[: whole.rindex("\n", 0, whole.rindex(summary))])
    assert report.verdict == "incomplete"
    assert (report.passed, len(report.failures)) == (report_of(whole).passed, 7)


def test_results_that_a_test_prints_are_not_counted():
    assert "test_ghost" in CONSOLES["pytest/default.log"]
    assert "ghost" not in str(rows(report_of(CONSOLES["pytest/default.log"]), "name"))


@pytest.mark.parametrize("name", ["go/verbose.log", "go/events.jsonl"])
def test_a_go_package_that_panics_before_any_test_is_an_error(name):
    found = failure(report_of(recorded(name)), "traps/setup")
    assert (found.scope, found.message, found.line) == ("file", "panic: no configuration", 6)


def test_output_of_parallel_go_tests_stays_with_its_test():
    report = report_of(
        "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n=== PAUSE TestB\n"
        "=== CONT  TestA\n=== CONT  TestB\n    b_test.go:2: got b\n"
        "=== NAME  TestA\n    a_test.go:1: got a\n"
        "--- FAIL: TestB (0.00s)\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\texample.com/p\t0.01s\n"
    )
    assert sorted(rows(report, "name", "line")) == [("TestA", 1), ("TestB", 2)]


def test_a_go_package_with_no_tests_to_run_is_no_pass():
    log = "testing: warning: no tests to run\nPASS\nok  \texample.com/app\t0.002s\n"

    assert report_of(log).verdict == "no-tests"


@pytest.mark.parametrize("runner", ["vitest", "jest", "mocha"])
def test_a_name_may_have_several_lines(runner):
    whole = recorded(f"{runner}/default.log")
    report = report_of(re.sub(r"(?m)(?<=[>› ] )waits(?= \(5 ?ms\):?$)", "waits\nlong", whole))
    assert counts(report) == STYLES[runner][0]
    assert failure(report, "waits\nlong").expected == "3"


def test_a_cause_that_vitest_prints_once_belongs_to_one_test():
    report = report_of(
        " RUN  v5.1.2 /app\n\n⎯⎯⎯ Failed Tests 2 ⎯⎯⎯\n\n"
        " FAIL  a.test.js > first\n FAIL  a.test.js > second\nTypeError: fetch failed\n"
        "Caused by: Error: connect ECONNREFUSED 127.0.0.1:9200\n⎯⎯⎯[1/2]⎯\n"
    )
    assert sorted(rows(report, "name", "category")) == [("first", "service"), ("second", None)]


def test_a_failed_hook_fails_its_tests_in_a_vitest_log_that_is_cut_off():
    report = report_of(
        " RUN  v5.1.2 /app\n\n ↓ a.test.js > stock > counts\n\n⎯⎯⎯ Failed Suites 1 ⎯⎯⎯\n\n"
        " FAIL  a.test.js > stock\nError: no shelves\n⎯⎯⎯[1/1]⎯\n"
    )
    assert (report.verdict, counts(report)) == ("incomplete", (0, 1, 0, 0))
    assert failure(report, "stock > counts").message == "Error: no shelves"


def test_the_frames_of_a_mock_reach_the_diagnosis():
    frame = "/usr/lib/python3.15/unittest/mock.py:1241: in _execute_mock_call\n    raise effect\n"
    log = re.sub(r"(?m)^(?=E +ConnectionRefused)", frame, recorded("pytest/short.log"))
    assert failure(report_of(log), "connects").kind == "regression"


@pytest.mark.parametrize(
    ("runner", "expected"),
    [("jasmine", (1, 2, 1, 0)), ("uvu", (1, 1, 1, 0)), ("bun", (1, 2, 2, 0))],
)
def test_runners_that_are_known_by_their_summary(runner, expected):
    report = report_of(recorded(f"npm/{runner}.log"))

    assert (report.suites[0].framework, counts(report)) == (runner, expected)
    wrong = failure(report, "totals it")
    assert (wrong.kind, wrong.line) == ("regression", 1)
