"""How a runner, inside the project's interpreter, learns what to run and reports what happened.

Tests replace `open`, `json` and the clock, so all that an event needs is bound on import.
"""

from __future__ import annotations

import json
import re
import traceback
from os import O_APPEND, O_WRONLY, getpid, write
from os import open as open_descriptor
from os.path import dirname, join, realpath
from types import TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = dirname(realpath(__file__))
with open(join(FOLDER, "orders.json"), encoding="utf-8") as _file:
    ORDERS: dict[str, Any] = json.load(_file)

_PATH = join(realpath(ORDERS["path"] or "."), "")
_TEXT_LIMIT = 20_000
_ENVIRONMENT = re.compile(r"environ\(\{.*")
_NAMING = re.compile(r"\n *\+ +(?:where|and) +<(?:function|bound method|built-in|module|class) .*")
_CALLEE = re.compile(r"<(?:function|bound method) (?:[\w.<>]+\.)?(\w+) (?:at|of) [^=\n]*?>(?=\()")
_MACHINERY = re.compile(
    r"<frozen (?:importlib|runpy)|/(?:_pytest|pluggy|unittest|importlib)/(?!mock)|/_repodoctor_"
)
encode = json.JSONEncoder().encode
_descriptors: dict[int, int] = {}


def connect() -> None:
    """Make this process the one that reports. Its workers and forks stay silent."""
    _descriptors[getpid()] = open_descriptor(join(FOLDER, "events.jsonl"), O_WRONLY | O_APPEND)


def emit(event: str, **fields: object) -> None:
    if getpid() in _descriptors:
        write(_descriptors[getpid()], (encode({"event": event, **fields}) + "\n").encode())


def is_filtered() -> bool:
    return any(ORDERS[key] for key in ("path", "name", "tests"))


def is_within_path(file: str) -> bool:
    return bool(file) and join(realpath(file), "").startswith(_PATH)


def choose(tests: list[tuple[str, str]]) -> list[int]:
    """Given each test's name and file, the positions of those to run, in the order to run them."""
    done = set(ORDERS["done"])
    positions = [
        position
        for position, (name, file) in enumerate(tests)
        if name not in done
        and (ORDERS["name"] or "") in name
        and (not ORDERS["path"] or is_within_path(file))
    ]
    if not ORDERS["tests"]:
        return positions
    by_name: dict[str, list[int]] = {}
    for position in reversed(positions):
        by_name.setdefault(tests[position][0], []).append(position)
    return [by_name[name].pop() for name in ORDERS["tests"] if by_name.get(name)]


def clip(text: str) -> str:
    """Bound a text's size, and take out the environment, which a failed assertion may show."""
    text = _ENVIRONMENT.sub("environ(...)", _CALLEE.sub(r"\1", _NAMING.sub("", text)))
    if len(text) <= _TEXT_LIMIT:
        return text
    return f"{text[: _TEXT_LIMIT // 2]}\n...\n{text[-_TEXT_LIMIT // 2 :]}"


def describe(error: BaseException, stack: TracebackType | None, *files: str) -> dict[str, Any]:
    """An exception as the fields of a failure, placed in the first of `files` that it passed."""
    try:
        return _describe(error, stack or error.__traceback__, files)
    except Exception:  # Whatever the test has broken, its failure must still be reported.
        return {"message": type(error).__name__}


def _describe(
    error: BaseException, stack: TracebackType | None, files: tuple[str, ...]
) -> dict[str, Any]:
    summary = traceback.TracebackException(type(error), error, stack)
    places = [(frame.filename, frame.lineno) for frame in summary.stack]
    summary.stack[:] = [frame for frame in summary.stack if not _MACHINERY.search(frame.filename)]
    message = "".join(summary.format_exception_only())
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
        message = f"{type(error).__name__}: {error.msg}"
    failure: dict[str, Any] = {
        "message": clip(message.strip()),
        "details": clip("".join(summary.format()).rstrip()),
    }
    lines = {realpath(file): line for file, line in places}
    for file in map(realpath, files):
        if file in lines:
            return {**failure, "file": file, "line": lines[file]}
    return failure


def wrong_example(source: str, expected: str, actual: str) -> dict[str, Any]:
    """The fields of a failure for a doctest that printed the wrong thing."""
    return {
        "message": clip(f"AssertionError: Failed example: {source.strip()}"),
        "expected": clip(expected.rstrip("\n")),
        "actual": clip(actual.rstrip("\n")),
    }
