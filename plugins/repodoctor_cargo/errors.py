"""Reading the errors of rustc and cargo."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from attrs import evolve

import repodoctor_grammars
from repodoctor import Failure, Scope

_PLACE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?")
_NOT_COMPILED = re.compile(r"error: [Cc]ould not compile `([^`]*)`(?: (\([^)]*\)))?")
_BUILD_SCRIPT = re.compile(r"error: failed to run custom build command for `([^` ]*)")
_ERRORS_SHOWN = 5


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def read_place(text: str) -> Place | None:
    found = _PLACE.fullmatch(text)
    return Place(found[1], int(found[2])) if found else None


def is_build_failure(block: str) -> bool:
    return bool(_NOT_COMPILED.match(block) or _BUILD_SCRIPT.match(block))


def read_error(block: str, locate: Callable[[str], str | None]) -> Failure:
    tree = repodoctor_grammars.parse("cargo_error", block.rstrip() + "\n")
    first, _, rest = block.partition("\n")
    if tree is None:
        return Failure(scope=Scope.RUN, message=first, details=rest.rstrip())
    parts = {token.type: str(token) for token in tree.children if isinstance(token, str)}
    message = " ".join((parts["HEADLINE"] + parts.get("CONTINUATION", "")).split())
    place = read_place(parts.get("PLACE", ""))
    file = place and locate(place.file)
    return Failure(
        scope=Scope.FILE if file else Scope.RUN,
        file=file or None,
        line=place.line if place and file else None,
        message=message,
        details=rest.strip("\n"),
    )


def build_errors(blocks: Iterable[str], locate: Callable[[str], str | None]) -> list[Failure]:
    """One failure for each file that does not compile, and one for all that names no file."""
    by_file: dict[str | None, list[Failure]] = {}
    crates: list[str] = []
    for block in dict.fromkeys(blocks):
        if found := _NOT_COMPILED.match(block) or _BUILD_SCRIPT.match(block):
            crates.append(" ".join(filter(None, found.groups())))
        if not (_NOT_COMPILED.match(block) or block.startswith("error: aborting due to")):
            error = read_error(block, locate)
            by_file.setdefault(error.file, []).append(error)
    if crates and not by_file:
        # The compiler was killed, or the log starts after its errors.
        by_file[None] = [read_error(block, locate) for block in blocks][-1:]
    return [_together(errors, crates) for errors in by_file.values()]


def _together(errors: list[Failure], crates: list[str]) -> Failure:
    first, *others = errors
    details = [first.details, *(f"{e.message}\n{e.details}" for e in others[: _ERRORS_SHOWN - 1])]
    if len(errors) > _ERRORS_SHOWN:
        details.append(f"and {len(errors) - _ERRORS_SHOWN} more errors")
    name = first.file or (crates[0] if crates else "cargo")
    return evolve(first, name=name, details="\n\n".join(details).strip("\n"))
