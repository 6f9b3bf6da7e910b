"""Tests that live inside source files: Rust's test items, doctests and Vitest's in-source block."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from repodoctor.ai.gate.lexing import comments, language, skeleton
from repodoctor.ai.patch import Edit

IN_SOURCE = "import.meta.vitest"

_ATTRIBUTES = re.compile(r"(?:#\s*!?\[(?:[^\[\]]|\[[^\[\]]*\])*\]\s*)+")
_MODULE = re.compile(rf"({_ATTRIBUTES.pattern})?(?:pub\S*\s+)?\bmod\s+(\w+)\s*;")
_CONDITION = re.compile(r"\b(?:cfg|path)\b[^\]]*")
_FOR_TESTS = re.compile(r"\b(?:rs|doc|prop)?test(?:_case)?\b|\bquickcheck\b")
_WHOLE_TEST = re.compile(
    r"#\[(?:\w+::)?test\b.*?\]\s*(?:async\s+)?fn\s+(\w+)|#\[cfg\(test\)\]\s*mod\s+(\w+)\s*\{",
    re.DOTALL,
)
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_DOC_MARK = re.compile(r"^[ \t]*(?://[/!]|/\*[*!]|\*(?!/)) ?", re.MULTILINE)
_DOCTEST = re.compile(r""">>> .*(?:\n(?![ \t]*(?:\r?$|"{3}|'{3})).*)*""", re.MULTILINE)


def has_doctests(text: str) -> bool:
    return bool(_DOCTEST.search(text))


def are_intact(path: str, before: str, after: str) -> bool:
    """Whether every test in the file is as it was. New ones may stand beside them."""
    match language(path):
        case "rust":
            kept = without_new_tests(path, before, after)
            same_items = _rust_items(path, before) == _rust_items(path, kept)
            return same_items and _rust_examples(path, before) <= _rust_examples(path, after)
        case "python":
            return _doctests_are_intact(before, after)
        case "javascript":
            return before.partition(IN_SOURCE)[2] == after.partition(IN_SOURCE)[2]
        case None:
            # A README's examples can be doctests.
            return _examples(before) <= _examples(after)
    return True


def dropped_modules(edit: Edit) -> set[str]:
    """While a crate does not compile, no run can show which tests went with a module."""

    def declared(text: str) -> set[tuple[str, str]]:
        found = _MODULE.findall(skeleton(edit.path, text)) if language(edit.path) == "rust" else []
        return {("".join(_CONDITION.findall(attributes)), name) for attributes, name in found}

    return {name for _, name in declared(edit.before or "") - declared(edit.after)}


def without_new_tests(path: str, before: str, after: str) -> str:
    """`after`, less the Rust test functions and test modules that it adds."""
    if language(path) != "rust":
        return after
    code = skeleton(path, after)
    known = set(re.findall(r"\b(?:fn|mod)\s+(\w+)", skeleton(path, before)))
    kept, position = [], 0
    for start, end in _rust_spans(code):
        test = _WHOLE_TEST.match(code, start, end)
        if start >= position and test and (test[1] or test[2]) not in known:
            kept.append(after[position:start])
            position = end
    return "".join([*kept, after[position:]])


def _rust_spans(code: str) -> Iterator[tuple[int, int]]:
    """Each item that has an attribute about tests, from its first attribute to its end."""
    for attributes in _ATTRIBUTES.finditer(code):
        if _FOR_TESTS.search(attributes[0]):
            yield attributes.start(), _end_of_item(code, attributes.end())


def _end_of_item(code: str, start: int) -> int:
    depth = 0
    for mark in re.compile(r"[][(){};]").finditer(code, start):
        depth += (mark[0] in "[({") - (mark[0] in "])}")
        if depth < 0:
            return mark.start()
        if depth == 0 and mark[0] in "};":
            return mark.end()
    return len(code)


def _rust_items(path: str, text: str) -> list[list[str]]:
    spans = _rust_spans(skeleton(path, text))
    return [[*filter(None, map(str.strip, text[a:b].splitlines()))] for a, b in spans]


def _rust_examples(path: str, text: str) -> Counter[str]:
    documentation = "\n".join(filter(_DOC_MARK.match, comments(path, text)))
    prose = _DOC_MARK.sub("", documentation)
    return _examples(prose) + Counter(re.findall(r"(?m)^ {4}.*", prose))


def _examples(prose: str) -> Counter[str]:
    return Counter([*(found[0] for found in _FENCED.finditer(prose)), *_DOCTEST.findall(prose)])


def _doctests_are_intact(before: str, after: str) -> bool:
    if not has_doctests(before):
        return True
    try:
        return _doctests(before).items() <= _doctests(after).items()
    except SyntaxError, ValueError, RecursionError:
        return _DOCTEST.findall(before) == _DOCTEST.findall(after)


def _doctests(text: str) -> dict[str, list[list[str]]]:
    """By the name of their owner, so that none can be moved to where it does not run."""
    found: dict[str, list[list[str]]] = {}
    for node in ast.walk(ast.parse(text.removeprefix("\ufeff"))):
        owners = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
        if isinstance(node, owners) and (blocks := _DOCTEST.findall(ast.get_docstring(node) or "")):
            found.setdefault(getattr(node, "name", ""), []).append(blocks)
    return found
