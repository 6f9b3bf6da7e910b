import pytest
from hypothesis import given
from hypothesis import strategies as st

from repodoctor_recipes import split_script


@pytest.mark.parametrize(
    ("script", "texts"),
    [
        ("a && b; c\nd &", ["a", "b", "c", "d"]),
        ("a 'x && y' \"p;q\" r\\;s", ["a 'x && y' \"p;q\" r\\;s"]),
        ("a >out 2>&1 | tee log # b", ["a"]),
        ("a \\\n  --flag &&\n b", ["a --flag", "b"]),
        ("a $(b | c; d) ${{ x && y }}", ["a $(b | c; d) ${{ x && y }}"]),
        ("set -e; export A=1; exit 0", []),
    ],
)
def test_commands_are_split_where_the_shell_would(script, texts):
    assert [step.text for step in split_script(script)] == texts


def test_folders_and_variables_are_followed():
    steps = split_script("export A=1; (cd x && B='b c' one); env C=3 two", directory="top")
    assert [(step.argv, step.directory, step.env) for step in steps] == [
        (("one",), "top/x", {"A": "1", "B": "b c"}),
        (("two",), "top", {"A": "1", "C": "3"}),
    ]


def test_what_may_not_run_is_marked():
    steps = split_script("a || b; if x; then c; fi; d")
    assert [step.text for step in steps if not step.conditional] == ["a", "d"]


def test_only_unquoted_expansions_need_a_shell():
    scripts = ("a *.js", 'a "$X"', "a '*.js' \"b*\"")
    assert [split_script(script)[0].needs_shell for script in scripts] == [True, True, False]


@given(st.text("a =$(){}'\"`\\|&;<>#\n", max_size=30))
def test_any_text_gives_only_steps_with_words(script):
    assert all(step.argv for step in split_script(script))
