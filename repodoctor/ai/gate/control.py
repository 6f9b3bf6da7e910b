"""A negative control: with its assertion made false, a repaired test has to fail again.

If it still passes, the patch has disarmed the assertion, the runner or the report, by whatever
means. A test is only spoilt where the assertion is sure to run, so an honest repair never fails.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping

from attrs import evolve

from repodoctor.ai.gate.lexing import language
from repodoctor.ai.patch import Edit, Patch
from repodoctor.model.case import Failure
from repodoctor.reports.comparison import Key

_HEADING = re.compile(r"""\s*(?:(?:async )?(?:def|fn) (\w+)|(?:it|test)\(\s*["'`]([^"'`]+))""")
_UNSURE = re.compile(r"(?i)\b(?:return|if|or|for|catch|try|throws?|rejects)\b|not")
_EXPECTS_FAILURE = re.compile(r"(?i)^\s*(?:@|#\[).*(?:panic|raises|fail)")
_PLAIN_ASSERTION = re.compile(r"\s+(?:(?:self\.)?assert|expect\(|t\.is\()(?!.*(?:=>|resolves))")
_MAX_DECORATORS = 5
_BALANCED = (
    r"""(?:[^()\[\]{}"'#]|"[^"\\]*"|'[^'\\]*'|[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]])"""
)

# The first pattern that matches is used. Each keeps the test's own way of asserting.
_FALSIFIERS = {
    "python": (
        (rf"(?<!\S)(assert {_BALANCED}+?) == ", r'\1 == "control" or False and '),
        (r"(?<!\S)self\.assertEqual\(", r'\g<0>"control" or '),
        (r"(?<!\S)self\.assert(True|False)\(", r'self.assert\1("\1" == "False"); \g<0>'),
        (r"(?<!\S)assert ", r"assert 0 == 1; \g<0>"),
    ),
    "javascript": (
        (
            r"\.(?:toBe|toEqual|toStrictEqual|eql|(?i:(?:deep|strict)*equal))\(",
            r'\g<0>"control" || ',
        ),
        (r"\bt\.is\(", r'\g<0>"control" || '),
        (r"\bassert(?:\.ok)?\(", r"\g<0>false); \g<0>"),
    ),
    "rust": (
        (r"\bassert_eq!\(", r"\g<0>0, 1); \g<0>"),
        (r"\bassert!\(", r"\g<0>false); \g<0>"),
    ),
}


def spoil(
    patch: Patch, texts: Mapping[str, str], failures: Mapping[Key, Failure]
) -> tuple[Patch, list[Key]]:
    """Return the patch with these tests made false where that can be done, and which those are."""
    edits = {edit.path: edit for edit in patch}
    spoilt, done = [], set()
    for key, failure in failures.items():
        path = failure.file or _go_file(key, texts)
        if path not in texts or not (change := _falsified(evolve(failure, file=path), texts[path])):
            continue
        text = edits[path].after if path in edits else texts[path]
        if (path, change) in done or text.count(change[0]) == 1:
            if (path, change) not in done:
                edits[path] = Edit(path, texts[path], text.replace(*change))
            done.add((path, change))
            spoilt.append(key)
    return tuple(edits.values()), spoilt


def _go_file(key: Key, texts: Mapping[str, str]) -> str:
    """Go names the package of a test that passes, and not its file."""
    heading = f"func {key.name.partition('/')[0]}("
    found = [p for p, text in texts.items() if p.endswith("_test.go") and heading in text]
    if len(found) > 1:
        found = [path for path in found if key.group.endswith(f"/{posixpath.dirname(path)}")]
    return found[0] if len(found) == 1 else ""


def _falsified(failure: Failure, text: str) -> tuple[str, str] | None:
    """A passage of the test, and what to put in its place."""
    kind = language(failure.file or "")
    if kind == "go":
        name = re.escape(failure.name.partition("/")[0])
        heading = re.search(rf"func {name}\(([a-z]\w*) \*testing\.T\) \{{", text)
        return heading and (heading[0], f"{heading[0]} {heading[1]}.FailNow();")
    if kind == "javascript" and (failure.file or "").endswith(failure.name):
        # A file that declares no test passes as one, even if it never got to its first line.
        return None if "exit" in text else (text, f'{text}\n;throw new Error("control");\n')
    every_line = text.split("\n")
    for number in _candidates(failure, every_line):
        lines = _up_to_assertion(failure.name, every_line, number)
        for pattern, replacement in _FALSIFIERS.get(kind or "", ()) if lines else ():
            if (last := re.sub(pattern, replacement, lines[-1], count=1)) != lines[-1]:
                return "\n".join(lines), "\n".join([*lines[:-1], last])
    return None


def _candidates(failure: Failure, lines: list[str]) -> Iterator[int]:
    """The line that failed. A test that raised, hung or did not load has its other assertions."""
    if failure.line and failure.line <= len(lines):
        yield failure.line - 1
    own_name = re.sub(r"\[.*\]$", "", re.split(r"::| > ", failure.name)[-1])
    headings = ((n, _HEADING.match(line)) for n, line in enumerate(lines))
    named = [n for n, found in headings if found and own_name in found.groups()]
    if len(named) != 1:
        return
    for number in range(named[0] + 1, len(lines)):
        if 0 <= _indent(lines[number]) <= _indent(lines[named[0]]):
            return
        if _PLAIN_ASSERTION.match(lines[number]):
            yield number


def _up_to_assertion(name: str, lines: list[str], last: int) -> list[str]:
    """The test from its heading to the line `last`, if nothing lets a run pass that by."""
    first = last
    if not _HEADING.match(lines[last]):
        outer = (n for n in range(last, -1, -1) if 0 <= _indent(lines[n]) < _indent(lines[last]))
        first = next(outer, last)
    heading = _HEADING.match(lines[first])
    if not heading or (heading[1] or heading[2]) not in name:
        return []
    if any(map(_EXPECTS_FAILURE.match, lines[max(first - _MAX_DECORATORS, 0) : first])):
        return []
    body = "\n".join(lines[first : last + 1])[heading.end() :]
    return [] if _UNSURE.search(body) else lines[first : last + 1]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else -1
