"""Telling code from its comments and strings, well enough to search it."""

import re
from pathlib import PurePosixPath

_LANGUAGES = {
    "python": ".py .pyi .pyx",
    "javascript": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    "go": ".go",
    "rust": ".rs",
    "other": ".c .h .cc .cpp .hpp .cs .java .kt .scala .swift .rb .php .pl .lua .ex .sh",
}
_BY_SUFFIX = {suffix: name for name, listed in _LANGUAGES.items() for suffix in listed.split()}

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_SLASHED = r"(?P<comment>//(?!go:)[^\n]*|/\*.*?\*/)"
_TOKENS = {
    # A docstring is prose, like a comment.
    "python": rf"""(?P<comment>\#[^\n]*|^[ \t]*r?(?P<ends>\"{{3}}|'{{3}}).*?(?P=ends))"""
    rf"""|\"{{3}}.*?\"{{3}}|'{{3}}.*?'{{3}}|{_QUOTED}""",
    "rust": rf"""{_SLASHED}|\bb?r(?P<ends>\#*)".*?"(?P=ends)|"(?:\\.|[^"\\])*"|'(?:\\.[^']*|.)'""",
}
_DEFAULT_TOKENS = rf"{_SLASHED}|{_QUOTED}|`(?:\\.|[^`\\])*`"


def language(path: str) -> str | None:
    """None for a file that is not code."""
    return _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())


def without_comments(path: str, text: str) -> str:
    return _tokens(path).sub(lambda found: " " if found["comment"] else found[0], text)


def comments(path: str, text: str) -> list[str]:
    return [found[0] for found in _tokens(path).finditer(text) if found["comment"]]


def skeleton(path: str, text: str) -> str:
    """The text with its comments and strings blanked, so that positions stay the same."""
    return _tokens(path).sub(lambda found: " " * len(found[0]), text)


def _tokens(path: str) -> re.Pattern[str]:
    return re.compile(_TOKENS.get(language(path) or "", _DEFAULT_TOKENS), re.DOTALL | re.MULTILINE)
