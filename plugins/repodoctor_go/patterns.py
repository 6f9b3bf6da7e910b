"""Test names as patterns for -run and -skip.

Go splits a pattern at each `|`, and then at each `/`, that is outside brackets. Each part has to
match the same part of a test's name.
"""

import re
from collections.abc import Iterable, Iterator

# Linux takes at most 128 KiB in one argument.
MAX_PATTERN_BYTES = 120_000
NOTHING = "^$"

_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


def exactly(names: Iterable[str]) -> str:
    """Match these tests, and their subtests."""
    # Siblings share a branch, since Go compiles every branch again for every test.
    families: dict[tuple[str, ...], dict[str, None]] = {}
    for name in names:
        *parents, last = _escape(name).split("/")
        families.setdefault(tuple(parents), {})[last] = None
    return "|".join(
        "/".join(f"^{part}$" for part in (*parents, _any_of([*children])))
        for parents, children in families.items()
    )


def in_portions(names: Iterable[str]) -> Iterator[list[str]]:
    """Split names, in their order, into lists whose patterns each fit in an argument."""
    portion: list[str] = []
    families: set[str] = set()
    size = 0
    for name in names:
        family, _, last = name.rpartition("/")
        if size + (whole := len(exactly([name]).encode()) + 3) > MAX_PATTERN_BYTES and portion:
            yield portion
            portion, families, size = [], set(), 0
        size += len(_escape(last).encode()) + 1 if family in families else whole
        portion.append(name)
        families.add(family)
    yield portion


def containing(text: str) -> str:
    """Match the tests in whose names `text` starts before the first slash."""
    return _escape(text).replace("/", "$/^")


def as_reported(text: str) -> str:
    """Spell the name given to `t.Run` as Go reports it."""
    return "".join(
        "_" if char.isspace() else char if char.isprintable() else ascii(char)[1:-1]
        for char in text
    )


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _any_of(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({'|'.join(parts)})"
