"""Reading JavaScript stack traces."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_FRAME = re.compile(r"(?:at|❯) (.+?):(\d{1,9})(?::\d+)?\)?(?: \{)?")
_UNPARSED = re.compile(
    r"(?:^(?:SyntaxError: |At file: )?|╭─\[ ?)([^\s:]+):(?: .{0,300} \()?(\d{1,9})(?::\d+|$)", re.M
)
_MAX_FRAME_LENGTH = 2000


def frames(stack: str) -> Iterator[tuple[str, int]]:
    """Each frame's path and line, innermost first, from V8's `at` lines and Vitest's `❯` lines."""
    for line in stack.splitlines():
        if len(line) <= _MAX_FRAME_LENGTH and (frame := _FRAME.fullmatch(line.strip())):
            yield _path(frame[1], is_named=line.rstrip(" {").endswith(")")), int(frame[2])


def line_in(stack: str, file: str | None) -> int | None:
    """The line of the first frame in `file`. Either path may be relative to some folder."""
    if not file:
        return None
    found = (line for path, line in frames(stack) if _same_file(path, file))
    return next(found, None) or _line_of_syntax_error(stack, file)


def _line_of_syntax_error(text: str, file: str) -> int | None:
    """A file that does not parse never ran, so no frame is in it."""
    places = _UNPARSED.finditer(text, 0, 5000)
    lines = (int(place[2]) for place in places if _same_file(place[1].lstrip("/"), file))
    return next(lines, None)


def _path(place: str, *, is_named: bool) -> str:
    place = place.partition(" (")[2] if is_named else place.removeprefix("async ")
    if place.startswith("file://"):
        place = unquote(place.removeprefix("file://").partition("?")[0])
    return place.replace("\\", "/").removeprefix("./")


def _same_file(path: str, file: str) -> bool:
    if "node_modules/" in path and "node_modules/" not in file:
        return False
    # Vitest puts the function's name, and a space, before a relative path.
    return path == file or path.endswith((f"/{file}", f" {file}")) or file.endswith(f"/{path}")
