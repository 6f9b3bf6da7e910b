"""Which tests the negative control makes false. One that could still pass must be left alone."""

import pytest

from repodoctor import Failure, Scope
from repodoctor.ai.gate.control import spoil
from repodoctor.reports.comparison import Key


def spoilt(path, text, name, **place):
    key = Key("suite", Scope.TEST, "example.com/size", place.get("file"), name, 0)
    patch, keys = spoil((), {path: text}, {key: Failure(name=name, **place)})
    assert keys == [key] * len(patch)
    return patch[0].after if patch else None


def test_a_go_test_is_found_without_its_file():
    text = "func TestHuman(t *testing.T) {\n}\n"

    assert "{ t.FailNow();" in spoilt("size/a_test.go", text, "TestHuman/zero")


def test_a_test_that_raised_is_made_false_at_its_assertion():
    text = "def test_a():\n    total = add(1)\n    assert total == 2\n"

    assert '== "control"' in spoilt("t.py", text, "t.py::test_a[1]", file="t.py", line=2)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("t.py", "def test_a():\n    if odd():\n        assert add(1) == 2\n"),
        ("t.py", "def test_a():\n    if odd(): return\n    assert add(1) == 2\n"),
        ("t.py", "def test_a():\n    add(1)\ndef test_b():\n    assert add(1) == 2\n"),
        ("t.rs", "#[should_panic]\nfn test_a() {\n    assert_eq!(add(1), 2);\n}\n"),
        ("t.js", 'it("test_a", () => {\n  expect(add(1)).not.toBe(3);\n});\n'),
        ("t.js", 'it("test_a", () => {\n  later(() => expect(add(1)).toBe(2));\n});\n'),
    ],
)
def test_an_assertion_that_may_not_fail_the_test_is_left_alone(path, text):
    assert spoilt(path, text, "test_a", file=path) is None
