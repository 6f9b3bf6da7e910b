import pytest

from tests.parsing.samples import report_of, rows
from tests.support import counts


@pytest.mark.parametrize(
    ("text", "verdict", "expected"),
    [
        ("1..2\nok 1 - a\nok 2 - b\n", "passed", (2, 0, 0, 0)),
        ("ok 1 a\nok 2 b # SKIP later\nnot ok 3 c # TODO soon\n1..3\n", "passed", (1, 0, 2, 0)),
        ("TAP version 13\nok\nnot ok\n1..2\n", "failed", (1, 1, 0, 0)),
        ("TAP version 14\n1..3\nok 1 - a\n", "incomplete", (1, 0, 0, 0)),
        ("TAP version 14\nok 1 - a\n", "incomplete", (1, 0, 0, 0)),
        ("1..2\nok 1 - a\nBail out! no database\n", "incomplete", (1, 0, 0, 1)),
    ],
)
def test_plans_and_directives(text, verdict, expected):
    report = report_of(text)
    assert (report.verdict, counts(report)) == (verdict, expected)


def test_only_the_leaves_of_subtests_count():
    report = report_of(
        "TAP version 14\n# Subtest: cart\n    ok 1 - adds\n    not ok 2 - rounds \\# 2\n"
        "      ---\n      message: wrong\n      wanted: 3\n      found: 2\n      ...\n"
        "    1..2\nnot ok 1 - cart\n1..1\n"
    )
    assert counts(report) == (1, 1, 0, 0)
    assert rows(report, "name", "expected", "actual") == [("cart > rounds # 2", "3", "2")]
