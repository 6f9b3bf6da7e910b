"""Reading why a test failed from what libtest captured."""

import re
from collections.abc import Callable

from attrs import evolve, frozen

import repodoctor_grammars
from repodoctor import Failure
from repodoctor.text import headline, shorten
from repodoctor_cargo.errors import Place, read_error, read_place

_MAX_MESSAGE = 8000
_PANIC = re.compile(r"thread '[^\n]{0,1000}?' (?:\(\d+\) )?panicked at ")
_RETURNED = re.compile(r"(?m)^Error: ")
_COMPILER_ERROR = re.compile(r"(?m)^error(?:\[\w+\])?: ")
# What libtest and rustdoc say themselves, after the test's output.
_VERDICT = re.compile(
    r"(?m)^(?:note: )?((?:test did not panic as|panic did not contain|expected panic with string"
    r"|time limit exceeded|Test (?:executable succeeded|compiled successfully)|Some expected error"
    r"|Test didn't panic|Couldn't run the test)(?s:.*))"
)
# A test that panics like this only passes on the failure of a thread that it started.
_SECOND_HAND = re.compile(r"Any \{ \.\. \}|: Any$|JoinError|RecvError|a scoped thread panicked")
_OLD_RETURN = "the test returned a termination value"
_LIBRARY = re.compile(
    r"/rustc/|/rustlib/src/|/\.?cargo/(?:registry|git)/|^src/lib(?:std|core|test|alloc)/"
)

Locate = Callable[[str], str | None]
"""Turns a path that was printed into one from the repository root, if it is the project's."""


@frozen(kw_only=True)
class Panic:
    thread: str
    message: str
    place: Place
    frames: tuple[tuple[str, Place], ...]
    text: str

    @property
    def stack(self) -> str:
        lines = [f"thread '{self.thread}' panicked at {self.place}"]
        frames = (frame for frame in self.frames if not _LIBRARY.search(frame[1].file))
        return "\n".join((*lines, *(f"  at {symbol} ({place})" for symbol, place in frames)))


def read_failure(name: str, captured: str, file: str | None, locate: Locate) -> Failure:
    """`file` is where the test is thought to be. A backtrace knows better."""
    captured = captured.strip("\n") + "\n"
    verdict = _VERDICT.search(captured)
    before = captured[: verdict.start()] if verdict else captured
    panics = _panics(before)
    own = [panic for panic in panics if panic.thread in {name, "main"}] or panics
    returned = [found.start() for found in _RETURNED.finditer(before)]
    if verdict:
        return _libtest_verdict(verdict[1].strip(), before, own, file, locate)
    if own and not (returned and _returned_instead(name, own[-1], before, returned[-1])):
        return _from_panic(name, own[-1], panics, before, file, locate)
    if returned:
        text = before[returned[-1] :].removesuffix(own[-1].text if own else "")
        message, _, causes = text.strip().partition("\n\n")
        output = before[: returned[-1]].strip()
        return Failure(message=shorten(message, _MAX_MESSAGE), details=causes, output=output)
    if "Couldn't compile the test" in before and (error := _COMPILER_ERROR.search(before)):
        return evolve(read_error(before[error.start() :], locate), scope="test")
    unparsed = _PANIC.search(before)
    message = before[unparsed.start() :].strip() if unparsed else headline(before)
    message = message or "The test failed, and gave no message"
    return Failure(message=shorten(message, _MAX_MESSAGE), output=before.strip())


def _returned_instead(name: str, panic: Panic, captured: str, position: int) -> bool:
    """Whether the test ended by returning the error at `position`, and not by this panic."""
    return _OLD_RETURN in panic.message or (
        panic.thread not in {name, "main"} and position > captured.rfind(panic.text)
    )


def _libtest_verdict(
    verdict: str, captured: str, own: list[Panic], file: str | None, locate: Locate
) -> Failure:
    place = own[-1].place if own else read_place(verdict.rpartition(" at ")[2])
    found = place and locate(place.file)
    return Failure(
        message=shorten(verdict, _MAX_MESSAGE),
        details=own[-1].stack if own else "",
        file=found or file,
        line=place.line if place and found else None,
        output=captured.replace(own[-1].text if own else "", "").strip(),
    )


def _from_panic(
    name: str, panic: Panic, panics: list[Panic], captured: str, file: str | None, locate: Locate
) -> Failure:
    causes = [p for p in panics if p is not panic] if _SECOND_HAND.search(panic.message) else []
    details = [panic.stack, *(f"Caused by: {p.message}\n{p.stack}" for p in causes[-1:])]
    file, line = _statement(name, panic, file, locate)
    return Failure(
        message=shorten(panic.message, _MAX_MESSAGE) or "The test panicked with no message",
        details="\n".join(details),
        file=file,
        line=line,
        output=captured.replace(panic.text, "").strip(),
    )


def _statement(
    name: str, panic: Panic, file: str | None, locate: Locate
) -> tuple[str | None, int | None]:
    """The innermost place in the test's own file, or else where the project panicked."""
    frames = (place for symbol, place in panic.frames if f"::{name}::" in f"{symbol}::")
    own = next(filter(None, (locate(place.file) for place in frames)), file)
    places = (panic.place, *(place for _, place in panic.frames))
    located = [(found, place.line) for place in places if (found := locate(place.file))]
    return next(
        (place for place in located if place[0] == own), located[0] if located else (own, None)
    )


def _panics(captured: str) -> list[Panic]:
    starts = [found.start() for found in _PANIC.finditer(captured)]
    blocks = (captured[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))
    return [*filter(None, map(_read_panic, blocks))]


def _read_panic(block: str) -> Panic | None:
    tree = repodoctor_grammars.parse("cargo_panic", block.rstrip("\n") + "\n")
    if tree is None:
        return None
    parts = {token.type: str(token) for token in tree.children if isinstance(token, str)}
    frames = [
        (str(frame.children[0]).split(": ", 1)[-1].strip(), place)
        for frame in tree.children
        if not isinstance(frame, str) and (place := read_place(str(frame.children[-1])))
    ]
    return Panic(
        thread=parts["THREAD"].removeprefix("thread '").rpartition("' ")[0],
        message=(parts.get("MESSAGE") or parts.get("QUOTED_MESSAGE", "")[1:-3]).strip(),
        place=read_place(parts["PLACE"]) or Place(parts["PLACE"], 0),
        frames=tuple(frames),
        text=block,
    )


def is_library(path: str) -> bool:
    """Whether a path is in the standard library or in a dependency."""
    return bool(_LIBRARY.search(path))
