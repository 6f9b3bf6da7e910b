import pytest

from tests.parsing.samples import report_of, rows
from tests.support import counts

PASS = '<testcase classname="A" name="passes"/>'
FAIL = '<testcase classname="A" name="fails"><failure message="no">trace</failure></testcase>'
SKIP = '<testcase name="skips"><skipped/></testcase>'


def suite(*cases, attributes='name="s"'):
    return f"<testsuite {attributes}>{''.join(cases)}</testsuite>"


@pytest.mark.parametrize("names_passes", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        suite(PASS, PASS, FAIL, SKIP),
        f"<testsuites>{suite(PASS, PASS)}{suite(FAIL, SKIP)}</testsuites>",
        suite(PASS, suite(PASS, suite(FAIL)), SKIP),
        f"<testsuites>{PASS}{PASS}{suite(FAIL)}{SKIP}</testsuites>",
        suite("<testcase/>", PASS, "<testcase><failure/></testcase>", SKIP, attributes=""),
        suite(PASS, PASS, FAIL, SKIP, attributes='tests="99" failures="0" skipped="7"'),
        suite(PASS, PASS, FAIL.replace("failure", "error"), SKIP),
        suite(PASS, PASS, FAIL.replace("trace", "\x07\x1b[31m&#27;&#0;"), SKIP),
        f'<?xml version="1.0"?>\n{suite(PASS, PASS)}\n<?xml version="1.0"?>\n{suite(FAIL, SKIP)}',
        f"Picked up JAVA_TOOL_OPTIONS\n{suite(PASS, PASS, FAIL, SKIP)}",
    ],
)
def test_any_producers_layout_gives_the_same_counts(text, names_passes):
    report = report_of(text, names_passes=names_passes)
    assert (report.verdict, counts(report)) == ("failed", (2, 1, 1, 0))


def test_a_retry_counts_once():
    mended = '<testcase name="mended"><flakyFailure message="no"/></testcase>'
    again = '<testcase name="again"><failure message="no"/><rerunFailure message="no"/></testcase>'
    report = report_of(suite(mended, again))
    assert counts(report) == (1, 1, 0, 0)
    assert "mended failed, and then passed" in report.warnings[0]


def test_failures_that_only_the_totals_know_of_are_not_green():
    report = report_of(suite(PASS, attributes='name="s" tests="2" failures="1"'))
    assert (report.verdict, counts(report)) == ("failed", (1, 0, 0, 1))


def test_a_truncated_file_keeps_its_whole_cases():
    report = report_of(f'<testsuite>{PASS}{FAIL}<testcase name="cut"><system-out>pri')
    assert (report.verdict, counts(report)) == ("incomplete", (1, 1, 0, 0))


def test_results_in_a_tests_output_are_text():
    printed = f'<testcase name="a"><system-out><![CDATA[{FAIL}\n1..1\nnot ok 1]]></system-out>'
    report = report_of(suite(f"{printed}</testcase>"))
    assert (report.verdict, report.total) == ("passed", 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f'<!DOCTYPE testsuite [<!ENTITY a "&b;&b;">]>{suite("&a;")}', "declares entities"),
        ("<testsuite>" * 100_000, "nested more than"),
    ],
    ids=["entities", "nesting"],
)
def test_a_hostile_file_is_refused(text, reason):
    report = report_of(text)
    assert report.verdict == "setup-failed"
    assert reason in rows(report, "message")[0][0]


def test_a_test_whose_teardown_fails_too_is_one_test():
    case = '<testcase classname="tests.test_a" name="test_b">{}</testcase>'
    both = case.format("<failure/>") + case.format('<error message="failed on teardown with x"/>')
    assert report_of(f"<testsuite>{both}</testsuite>").failed == 1


def test_node_names_its_suites_as_the_class():
    case = '<testcase name="adds" classname="cart" file="a.test.js"><failure/></testcase>'
    report = report_of(f'<testsuites><testsuite name="cart">{case}</testsuite></testsuites>')
    assert [failure.name for failure in report.failures] == ["cart > adds"]
