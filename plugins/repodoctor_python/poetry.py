"""Turning the dependency tables of Poetry and Pipenv into standard requirements."""

import re
from typing import Any

from repodoctor_python.reading import listed, strings

_CLAUSE = re.compile(r"(\^|~=|~|[<>=!]=?=?)?\s*v?(\d[\w.*+!-]*)")


def requirements(dependencies: dict[str, Any], *, optional: bool = False) -> list[str]:
    return [
        _requirement(name, entry if isinstance(entry, dict) else {"version": entry})
        for name, value in dependencies.items()
        for entry in listed(value)
        if optional or not (isinstance(entry, dict) and entry.get("optional"))
    ]


def specifier(constraint: str) -> str:
    """Standard specifiers have no "or", so alternatives give the range that spans them."""
    first, *others = [_clauses(text) for text in re.split(r"\|+", constraint)]
    if not others:
        return ",".join(first)
    lower = [re.sub(r"==(.*?)(?:\.\*)?$", r">=\1", text) for text in first if text[0] in ">="]
    return ",".join([*lower, *(text for text in others[-1] if text[0] == "<")])


def _clauses(constraint: str) -> list[str]:
    clauses = []
    for operator, version in _CLAUSE.findall(constraint):
        if operator in {"^", "~"}:
            version = version.removesuffix(".*")
            numbers = [int(part[:9]) for part in re.findall(r"(?:^|\.)(\d+)", version)]
            filled = (position for position, number in enumerate(numbers) if number)
            last = len(numbers) - 1
            position = next(filled, last) if operator == "^" else min(1, last)
            limit = ".".join(map(str, [*numbers[:position], numbers[position] + 1]))
            clauses += [f">={version}", f"<{limit}"]
        else:
            clauses.append(("==" if operator in {"", "="} else operator) + version)
    return clauses


def _requirement(name: str, entry: dict[str, Any]) -> str:
    extras = f"[{','.join(strings(entry['extras']))}]" if entry.get("extras") else ""
    if path := entry.get("path"):
        return f"-e ./{path}{extras}" if not str(path).endswith((".whl", ".gz")) else f"./{path}"
    if url := entry.get("git"):
        revision = next((entry[key] for key in ("rev", "ref", "tag", "branch") if key in entry), "")
        folder = f"#subdirectory={entry['subdirectory']}" if "subdirectory" in entry else ""
        source = f" @ git+{str(url).removeprefix('git+')}{f'@{revision}' * bool(revision)}{folder} "
    elif url := entry.get("url") or entry.get("file"):
        source = f" @ {url} "
    else:
        source = specifier(str(entry.get("version", "")))
    markers = [f"({entry['markers']})"] if entry.get("markers") else []
    markers += [f"sys_platform == '{entry['platform']}'"] if "platform" in entry else []
    markers += [f"sys_platform {entry['sys_platform']}"] if "sys_platform" in entry else []
    markers += _python_markers(str(entry.get("python", "")))
    return f"{name}{extras}{source}" + (f"; {' and '.join(markers)}" if markers else "")


def _python_markers(constraint: str) -> list[str]:
    return [
        f"python{'_full' * (version.count('.') > 1)}_version {operator} '{version}'"
        for operator, version in _CLAUSE.findall(specifier(constraint))
    ]
