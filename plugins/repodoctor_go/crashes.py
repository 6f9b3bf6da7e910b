"""Panics, fatal errors and timeouts."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from attrs import frozen

import repodoctor_grammars
from repodoctor.text import shorten
from repodoctor_go.transcript import CRASH_START

_RECOVERED = re.compile(r" \[recovered(?:, repanicked)?\]$", re.MULTILINE)
_STACK = re.compile(r"\n\n?(?=(?:goroutine \d+ .*|runtime stack):\n)")
"""pnpm drops the blank line before a stack."""
_SIGN_OFF = re.compile(r"^(?:exit status \d+|FAIL\t.*)\n", re.MULTILINE)
_MACHINERY = ("testing.", "runtime.", "panic", "created by testing.", "main.main", "reflect.Value.")
_RECOVERERS = ("testing.tRunner.func1", "testing.fRunner.func1", "testing.runExample.func")
_MAX_FRAMES = 30
_MAX_RAW = 6000


@frozen
class Frame:
    function: str
    file: str
    line: int

    def __str__(self) -> str:
        call = self.function if self.function.startswith("created by ") else f"{self.function}(...)"
        return f"{call}\n\t{self.file}:{self.line}"

    def belongs_to(self, test: str) -> bool:
        """Whether this is the top-level function of `test`, or a closure in it."""
        return f".{test.partition('/')[0]}." in f"{self.function.partition(' in ')[0]}."


@frozen(slots=False)
class Crash:
    message: str
    running: tuple[str, ...]
    """The tests that a timeout names."""
    paragraphs: tuple[str, ...]

    @property
    def is_timeout(self) -> bool:
        return self.message.startswith("panic: test timed out")

    @property
    def was_recovered(self) -> bool:
        """Whether the testing package caught the panic, to fail the test and panic again."""
        return any(frame.function.startswith(_RECOVERERS) for frame in self.stacks[0])

    @cached_property
    def stacks(self) -> list[list[Frame]]:
        """The goroutine that died comes first. Only a hang is worth reading the others for."""
        is_hang = self.is_timeout or "deadlock" in self.message
        goroutines = [text for text in self.paragraphs if text.startswith("goroutine ")]
        trees = (_parse(text) for text in goroutines[: None if is_hang else 1])
        return [
            [
                Frame(str(function), str(file), int(line))
                for function, file, line in (frame.children for frame in tree.children)
            ]
            for tree in trees
            if tree and tree.data == "goroutine"
        ]

    def stack(self, test: str) -> list[Frame]:
        """The goroutine that shows best where `test` was."""

        def merit(frames: list[Frame]) -> tuple[bool, bool, bool]:
            functions = {frame.function for frame in frames}
            return (
                any(frame.belongs_to(test) for frame in frames),
                functions.isdisjoint({"testing.(*T).Run", "testing.(*T).Parallel"}),
                "testing.tRunner" in functions,
            )

        return max(self.stacks, key=merit, default=[])

    def details(self, test: str) -> str:
        frames = [frame for frame in self.stack(test) if not frame.function.startswith(_MACHINERY)]
        lines = dict.fromkeys(map(str, frames))
        raw = shorten("\n\n".join(self.paragraphs), _MAX_RAW)
        return "\n".join([*lines][:_MAX_FRAMES]) or raw

    def is_in_subtest(self, test: str) -> bool:
        """Whether the goroutine that died is not that of the top-level `test` itself."""
        functions = [frame.function for frames in self.stacks[:1] for frame in frames]
        if "testing.tRunner" not in functions[1:]:
            return bool(functions)
        return not functions[functions.index("testing.tRunner", 1) - 1].endswith(f".{test}")


def split_crash(text: str) -> tuple[str, Crash | None]:
    """Separate what was printed before a crash from the crash."""
    text = _SIGN_OFF.sub("", text)
    first_stack = _STACK.search(text)
    head = text[: first_stack.start()] if first_stack else text
    starts = [found.start() for found in CRASH_START.finditer(head)]
    if not starts:
        return text, None
    # A stack overflow announces itself before its fatal error.
    start = starts[-2] if starts[1:] and text.startswith("runtime:", starts[-2]) else starts[-1]
    cause = head[start:].strip()
    paragraphs = tuple(_STACK.sub("\n\n", text[len(head) :]).strip().split("\n\n"))
    if not (tree := _parse(cause)) or tree.data != "cause":
        return text[:start], Crash(_RECOVERED.sub("", cause), (), paragraphs)
    running = [test.split()[0] for node in tree.find_data("running") for test in node.children]
    message = "\n".join(dict.fromkeys(_reasons(tree)))
    return text[:start], Crash(message, tuple(running), paragraphs)


def _reasons(cause: Any) -> Iterator[str]:
    for line in cause.children:
        if isinstance(line, str) and not line.startswith(("[signal ", "runtime: sp=", "PC=")):
            yield _RECOVERED.sub("", line.strip())


def _parse(paragraph: str) -> Any:
    return repodoctor_grammars.parse("go_crash", f"{paragraph}\n")
