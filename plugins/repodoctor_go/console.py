"""Reading what `go test` prints for people, with or without -v, among other programs' output."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from repodoctor import Status
from repodoctor_go.transcript import Package, Test, Transcript

# Each line is matched with the line end before it, which is quick to search for.
_MARKER = re.compile(
    r"\n(?:=== (?P<verb>RUN|PAUSE|CONT|NAME)(?: +(?P<subject>\S+))?"
    r"|(?P<indent>[ \t]*+)--- (?P<result>PASS|FAIL|SKIP): (?P<test>\S+)"
    r" \((?P<seconds>-?\d{1,9}(?:\.\d+)?)(?:s| seconds)\)"
    r"|(?P<verdict>ok |FAIL|\? )[ \t]+(?P<package>\S+)[ \t]+"
    r"(?P<remark>\d+\.\d+s|\(cached\)|\[no test files\]|\[(?:build|setup) failed\]).*"
    r"|(?P<summary>PASS|FAIL)"
    r"|# (?P<build>\S+)(?: \[\S+\])?(?:\n(?:# \[|\t|\S+\.\w+:[\d ]|vet: |package |/\S+: ).*)++"
    r")[ \t]*(?=\n|\Z)"
)
_GLUED = re.compile(
    r"(?:--- (?:PASS|FAIL|SKIP): |=== RUN   )(\w+)(?:/\S*)?(?: \([\w. ]+\))?$", re.M
)
_START_OF_MARKER = re.compile(r"\n(?:={1,3}|-{2,3}|=== [A-Z].*|--- [A-Z].*|FA?I?|FAIL\t.*)\n?\Z")
_STATUSES = {
    "PASS": Status.PASSED,
    "FAIL": Status.FAILED,
    "SKIP": Status.SKIPPED,
    "ok ": Status.PASSED,
    "? ": Status.SKIPPED,
}
_CHUNK = 256 * 1024
_LOOK_AHEAD = 64 * 1024


def read(log: Path) -> Transcript:
    reader = _Reader()
    for chunk, following in pairwise(chain(_chunks(log), [""])):
        reader.read(chunk, following)
    return reader.finish()


def _chunks(log: Path) -> Iterator[str]:
    """Whole lines, each with its line end before it. Only a huge line is split."""
    with log.open(encoding="utf-8-sig", errors="replace") as file:
        while text := file.read(_CHUNK):
            yield "\n" + (text + file.readline(_CHUNK)).removesuffix("\n")


class _Reader:
    def __init__(self) -> None:
        self._transcript = Transcript(names_passes=False)
        self._package = Package()  # Its name comes last.
        self._current: Test | None = None
        self._results: list[tuple[int, Test]] = []
        """The result lines that enclose this point, with their indents."""
        self._has_events = False
        self._chunk = self._following = ""
        self._position = 0
        self._counted = (0, -1)
        """A position in the chunk, and the number of the line that ends there."""
        self._first_line = 0

    def read(self, chunk: str, following: str) -> None:
        self._counted = (0, self._line(len(self._chunk)))
        self._chunk, self._following = chunk, following
        self._has_events |= '\n{"Time":' in chunk
        done = 0
        for marker in _MARKER.finditer(chunk):
            start = marker.start()
            if start > done:
                self._hear(chunk[done:start])
            self._position, done = start, marker.end()
            self._follow(marker)
        self._hear(chunk[done:])
        if not following and _START_OF_MARKER.search(chunk[done:][-300:]):
            self._transcript.is_cut = True

    def finish(self) -> Transcript:
        transcript, rest = self._transcript, self._package
        if not transcript.packages:
            return Transcript()
        if not rest.tests:
            has_failed = any(package.status is Status.FAILED for package in transcript.packages)
            transcript.is_cut |= rest.summary == "FAIL" and not has_failed
            transcript.is_cut |= "\npanic: " in f"\n{rest.printed}"
        return transcript

    def _follow(self, marker: re.Match[str]) -> None:
        name = marker["subject"] or marker["test"]
        if self._is_forged(marker, name):
            self._print(marker[0])
        elif marker["verb"]:
            self._progress(marker["verb"], name)
        elif marker["result"]:
            self._result(marker, name)
        elif marker["verdict"]:
            self._verdict(marker)
        elif marker["summary"]:
            self._package.sum_up(marker["summary"])
            self._current = None
        else:
            self._transcript.hear_build(marker["build"], f"{marker[0][1:]}\n")

    def _is_forged(self, marker: re.Match[str], name: str | None) -> bool:
        """Whether a line is not about a running test, and one that is running ends later on."""
        current = self._current
        if current is None or current.status or (marker["verb"] and not name):
            return False
        if name and name.partition("/")[0] in self._package.running:
            return False
        top = current.name.partition("/")[0]
        ahead = self._chunk[self._position : self._position + _LOOK_AHEAD]
        ahead += self._following[: _LOOK_AHEAD - len(ahead)]
        before, found, _ = ahead.partition(f": {top} (")
        return bool(found) and before[-8:-4] == "--- " and f"=== RUN   {top}\n" not in before

    def _progress(self, verb: str, name: str | None) -> None:
        self._results.clear()
        if verb == "RUN" and name:
            # Results that no RUN announced, before one that does, have lost their start.
            self._transcript.is_cut |= bool(self._package.tests and not self._package.is_verbose)
            test = self._current = self._start(name)
            self._transcript.is_cut |= "/" in name and test.parent is None
            self._transcript.names_passes = self._package.is_verbose = True
            return
        known = self._package.running.get(name or "")
        self._transcript.is_cut |= bool(name and not known and not self._package.tests)
        if known:
            known.paused = verb == "PAUSE"
        self._current = known.parent if known and known.paused else known

    def _result(self, marker: re.Match[str], name: str) -> None:
        package, status = self._package, _STATUSES[marker["result"]]
        indent = len(marker["indent"].expandtabs(4))
        while self._results and self._results[-1][0] >= indent:
            self._results.pop()
        enclosing = self._results[-1][1] if self._results else None
        if enclosing and not name.startswith(f"{enclosing.name}/"):
            enclosing = None
        if (test := package.running.get(name)) is None:
            if indent and not enclosing and "/" not in name:
                return self._print(marker[0])  # Quoted in a message.
            test = self._start(name)
            self._transcript.is_cut |= status is not Status.FAILED or bool(indent and not enclosing)
        if enclosing:
            test.parent = enclosing
        package.end(test, status, float(marker["seconds"]))
        self._results.append((indent, test))
        self._current = test
        return None

    def _verdict(self, marker: re.Match[str]) -> None:
        if marker["remark"].endswith("failed]"):
            if not self._has_events:  # Then it belongs to an older Go's JSON stream.
                broken = self._transcript.add_package(marker["package"])
                broken.status, broken.failed_build = Status.FAILED, broken.name
            return
        package = self._package
        if package.tests:
            self._transcript.spans.append(range(self._first_line, self._line(self._position) + 2))
        else:
            self._transcript.packages.append(package)
        package.name, package.status = marker["package"], _STATUSES[marker["verdict"]]
        self._package, self._current = Package(), None
        self._results.clear()

    def _start(self, name: str) -> Test:
        if self._package.summary:  # Test binaries that are run by hand get no verdict.
            self._package = Package()
        if not self._package.tests:
            self._transcript.packages.append(self._package)
            self._first_line = self._line(self._position) + 1
        return self._package.start(name)

    def _line(self, position: int) -> int:
        start, line = self._counted
        self._counted = (position, line + self._chunk.count("\n", start, position))
        return self._counted[1]

    def _hear(self, text: str) -> None:
        """Go's next line is glued to output that has no line end."""
        done = 0
        if "--- " in text or "=== " in text:
            for glued in _GLUED.finditer(text):
                running = self._package.running
                marker = _MARKER.match(f"\n{glued[0]}")
                if marker and (glued[1] in running or (marker["verb"] and not running)):
                    self._print(text[done : glued.start()])
                    self._follow(marker)
                    done = glued.end()
        self._print(text[done:])

    def _print(self, text: str) -> None:
        current = self._current
        if not text:
            return
        if current is None:
            self._package.printed.add(f"{text[1:]}\n")
        elif current.status is None or current.name.startswith("Example"):
            current.hear(f"{text[1:]}\n")
        else:
            self._print_under_results(text[1:].split("\n"))

    def _print_under_results(self, lines: list[str]) -> None:
        """Without -v, and in old versions, messages are indented under their test's result."""
        for number, line in enumerate(lines):
            if line.strip():
                indent = len(line[: -len(line.lstrip())].expandtabs(4))
                while self._results and self._results[-1][0] >= indent:
                    self._results.pop()
            if not self._results:
                self._current = None
                self._package.printed.add("\n".join([*lines[number:], ""]))
                return
            self._results[-1][1].hear(f"{line}\n")
