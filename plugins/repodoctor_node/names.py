"""Patterns for the names of tests, in JavaScript's syntax."""

import re

from repodoctor import Case, Selection

SEPARATOR = " > "
"""Between the titles in a case's name."""
_REGEX_SYNTAX = re.compile(r"[\\^$.*+?()\[\]{}|]|^[-/]")
_EITHER_SEPARATOR = " (> )?"


def name_pattern(selection: Selection, joiner: str | None = " ") -> str | None:
    """`joiner` is what the runner puts between titles, if that is known."""
    if selection.name:
        return escape(selection.name).replace(SEPARATOR, _EITHER_SEPARATOR)
    patterns = (
        escape(case.name).replace(
            SEPARATOR, joiner if joiner and has_plain_titles(case) else _EITHER_SEPARATOR
        )
        for case in selection.tests
    )
    match list(dict.fromkeys(patterns)):
        case []:
            return None
        case [pattern]:
            return f"^{pattern}$"
        case many:
            return f"^({'|'.join(many)})$"


def has_plain_titles(case: Case) -> bool:
    """False if one of its titles holds the separator, which events.cjs marks in the group."""
    return not case.group.startswith(">")


def escape(text: str) -> str:
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text).replace("\n", r"\n").replace("\0", r"\x00")
