"""Finding the tests that Python silently drops, because a later one has the same name."""

import ast
import re
from collections.abc import Iterator

from repodoctor import Project
from repodoctor_python.reading import parse_python

_DEFINITION = re.compile(r"\n(?:class |( *)(?:async )?def (test\w*))")


def shadowed_tests(project: Project, file: str) -> list[str]:
    text = project.read_text(file) if file.endswith(".py") else ""
    if not _may_repeat(text) or not (module := parse_python(text)):
        return []
    bodies = [module.body, *(node.body for node in module.body if isinstance(node, ast.ClassDef))]
    return [f"{test.name} ({file}:{test.lineno})" for b in bodies for test in _replaced(b)]


def _may_repeat(text: str) -> bool:
    """Parsing every test file would take too long."""
    classes = 0
    seen = set()
    for indent, name in _DEFINITION.findall(f"\n{text}"):
        classes += not name
        if name and (key := (classes if indent else 0, name)) in seen:
            return True
        if name:
            seen.add(key)
    return False


def _replaced(body: list[ast.stmt]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    tests: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name[:4] == "test":
            if node.name in tests:
                yield tests[node.name]
            tests[node.name] = node
