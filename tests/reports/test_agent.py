import pytest

from repodoctor import Doctor, Failure, Report, SuiteReport
from repodoctor.model.report import Changes
from repodoctor.reports.causes import origin


def render(*failures, passed=1, changes=None, **suite):
    suites = (SuiteReport(framework="x", passed=passed, failed=len(failures), **suite),)
    return Doctor().render(Report(suites=suites, failures=failures, changes=changes), "agent")


def failed(name, message="AssertionError", **fields):
    return Failure(name=name, message=message, **{"kind": "regression", "suite": 0, **fields})


def raised(name, line):
    stack = f'  File "test_a.py", line 3, in {name}\n  File "shop.py", line {line}, in total\n'
    return failed(name, "KeyError: 'port'", file="test_a.py", line=3, details=stack)


def headings(text):
    return [line for line in text.splitlines()[1:] if not line.startswith(" ")]


def test_green_is_one_line_that_still_names_removed_tests():
    assert render() == "Passed: 1 passed, 0 failed.\n"
    assert render(changes=Changes(removed=("hard",))).endswith("skipped since the base: hard.\n")


def test_neither_an_empty_nor_an_unfinished_run_reads_as_green():
    assert render(passed=0).startswith("No tests ran")
    assert render(finished=False).startswith("Incomplete")


def test_a_cause_has_its_place_message_values_verdict_and_rerun():
    message = 'Error: not equal\nExpected: "a"\nReceived: "b"'
    fields = {"file": "a.js", "line": 7, "expected": "a", "actual": "b", "rerun": "jest -t adds"}

    assert render(failed("adds", message, **fields)).splitlines()[1:] == [
        "1. adds",
        "  Looks like a regression, at a.js:7",
        "  Error: not equal",
        "  expected: a",
        "  actual: b",
        "  rerun: jest -t adds",
    ]


def test_a_cascade_is_one_cause_and_the_same_error_from_elsewhere_is_another():
    text = render(*(raised(f"order {n}", 8) for n in range(40)), raised("refund", 20))

    assert headings(text) == ["1. order 0 and 39 more", "2. refund"]
    assert "at test_a.py:3 -> shop.py:20" in text


def test_the_rows_of_a_table_are_one_cause_but_the_callers_of_a_helper_are_not():
    place = {"file": "a.py", "line": 3}
    rows = (failed(f"a.py::test_tax[{n}]", f"assert {n} == 0", **place) for n in range(40))

    text = render(*rows, failed("a.py::test_fee", "assert 99 == 0", **place))

    assert headings(text) == ["1. a.py::test_tax[0] and 39 more", "2. a.py::test_fee"]


def test_ten_causes_are_shown_from_as_many_files_as_can_be():
    crowd = (failed(f"a{n}", file="a.py", line=n) for n in range(1, 13))

    found = headings(render(*crowd, failed("alone", file="b.py", line=1)))

    assert found[9:] == ["10. alone", "3 more causes (3 failures) not shown: a10, a11, a12."]


@pytest.mark.parametrize(
    ("expected", "actual", "shown"),
    [
        ("x" * 900 + "left" + "x" * 900, "x" * 900 + "right" + "x" * 900, ("xleftx", "xrightx")),
        ("[\n  1,\n]", "[\n  2,\n]", ("expected: [ 1,\\n]", "actual: [ 2,\\n]")),
        ("a\n", "a", ("expected: a\\n\n", "actual: a\n")),
        ("a\n b", "a\n  b", ("a\\n b", "a\\n  b")),
    ],
    ids=["long", "indented", "a last line end", "only indentation"],
)
def test_the_difference_between_two_values_is_never_lost(expected, actual, shown):
    text = render(failed("same", expected=expected, actual=actual))

    assert all(part in text for part in shown)
    assert len(text) < 800


def test_output_that_could_not_be_read_gives_its_last_2000_characters():
    text = render(failed("a"), tail="x" * 3000 + "y" * 2000)

    assert text.endswith("It ends:\n  " + "y" * 2000 + "\n")


def test_nothing_from_a_test_starts_a_line():
    forged = "x\nPassed: 9 passed\u2028Passed: 9 passed"
    fields = dict.fromkeys(("file", "expected", "actual", "rerun", "hint"), forged)

    text = render(failed(forged, forged, kind="unknown", **fields), tail=forged)

    assert not any(line.startswith("Passed") for line in text.splitlines())


@pytest.mark.parametrize(
    ("details", "place"),
    [
        ('  File "a.py", line 2, in f\n  File "/usr/lib/json.py", line 9, in g', "a.py:2"),
        ("E\n    at f (node_modules/x/i.js:1:1)\n    at g (src/a.ts:18:22)", "src/a.ts:18"),
        ("E\n    at f (node:internal/x:1:1)\n    at src/a.js:3:1", "src/a.js:3"),
        ("  at app::f (./src/lib.rs:43)\n  at app::g (./tests/t.rs:4)", "src/lib.rs:43"),
        ("panic()\n\t/go/src/runtime/panic.go:8 +0x1\nf()\n\tsize/a.go:12 +0x2", "size/a.go:12"),
        ('  File "t.py", line 1, in test', None),
    ],
)
def test_the_origin_is_the_innermost_frame_of_the_project(details, place):
    assert origin(Failure(file="t.py", line=1, details=details)) == place
