"""Splitting the log of our own command into cargo's messages and each test binary's report."""

import json
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import Factory, define

from repodoctor.text import lines
from repodoctor_cargo.events import EventReader
from repodoctor_cargo.section import Section
from repodoctor_cargo.transcript import Transcript

# Written by runner.sh.
_MARK = re.compile(r"(repodoctor \d+ )(list|text) (.+)")
_MESSAGE = '{"reason":"'
_SIGNALS = {str(128 + number): number.name for number in signal.Signals}


@define
class Recording:
    transcript: Transcript = Factory(Transcript)
    artifacts: list[dict[str, Any]] = Factory(list)
    """Cargo's messages about the targets that it built."""
    built: bool | None = None
    """None if the build never ended."""


def read_recording(log: Path) -> Recording:
    recording = Recording()
    rest = lines(log)
    for line in rest:
        if mark := _MARK.fullmatch(line):
            read = _read_libtest if mark[2] == "list" else _read_custom
            recording.transcript.add(read(rest, mark[1], mark[3]))
        elif line.startswith(_MESSAGE) and recording.built is None:
            with suppress(ValueError):
                _note(recording, json.loads(line))
        else:
            recording.transcript.feed(line)
    recording.transcript.close()
    return recording


def _note(recording: Recording, message: dict[str, Any]) -> None:
    if message["reason"] == "compiler-artifact":
        recording.artifacts.append(message)
    elif message["reason"] == "build-finished":
        recording.built = bool(message.get("success"))


def _read_libtest(rest: Iterator[str], prefix: str, binary: str) -> Section:
    reader = EventReader(binary)
    _until(f"{prefix}json ", rest, reader.add_listed)
    status = _until(f"{prefix}exit ", rest, reader.feed)
    return _ended(reader.close(), status)


def _read_custom(rest: Iterator[str], prefix: str, binary: str) -> Section:
    """A harness of the target's own may print what libtest does, or anything else."""
    transcript = Transcript()
    section = Section(origin=binary)

    def feed(line: str) -> None:
        transcript.feed(line)
        section.stray.add(line)

    status = _until(f"{prefix}exit ", rest, feed)
    transcript.close()
    for part in transcript.sections:
        section.passed += part.passed
        section.skipped += part.skipped
        section.failed |= part.failed
        section.running += part.running
        section.finished &= part.finished
    section.is_custom = not transcript.sections
    return _ended(section, status)


def _until(mark: str, rest: Iterator[str], feed: Callable[[str], None]) -> str | None:
    """Pass on the lines before the mark, and return what follows it on its line."""
    for line in rest:
        if line.startswith(mark):
            return line.removeprefix(mark)
        feed(line)
    return None


def _ended(section: Section, status: str | None) -> Section:
    if status is None:
        section.finished = False
    elif status != "0" or not section.finished:
        section.ending = _SIGNALS.get(status) or f"exit status {status}"
    return section
