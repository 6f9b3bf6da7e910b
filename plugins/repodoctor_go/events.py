"""Reading the stream of `go test -json`."""

import re
from pathlib import Path
from typing import Any

from repodoctor import Status
from repodoctor.text import json_lines
from repodoctor_go.transcript import Package, Transcript

_ENDINGS = {"pass": Status.PASSED, "fail": Status.FAILED, "skip": Status.SKIPPED}
_PLAIN_BUILD_FAILURE = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_PIECE_OF_EVENT = re.compile(r'^\{"(?:T|A|Im|$)|^\{$|"(?:Action|Package|Test|Output|Elapsed)":')


def read(log: Path) -> Transcript:
    reader = _Reader()
    for item in json_lines(log):
        if isinstance(item, str):
            reader.plain(item)
        elif "Action" in item:
            reader.event(item)
    # A lone event is something that a test printed into a console log.
    return reader.transcript if reader.has_begun else Transcript()


class _Reader:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.has_begun = False
        self._packages: dict[str, Package] = {}
        self._announced: bool | None = None
        self._building = ""

    def event(self, event: dict[str, Any]) -> None:
        action, text = str(event["Action"]), str(event.get("Output", ""))
        if action.startswith("build-"):
            self.has_begun = True
            self.transcript.hear_build(str(event.get("ImportPath")), text)
            return
        self.has_begun |= action in {"start", "run", "output"}
        package = self._package(str(event.get("Package", "")), action)
        if name := event.get("Test"):
            self._of_test(package, str(name), action, text, event.get("Elapsed"))
        elif action in _ENDINGS:
            package.status = _ENDINGS[action]
            package.failed_build = str(event.get("FailedBuild", "")) or package.failed_build
            del self._packages[package.name]
        elif text in {"PASS\n", "FAIL\n"}:
            package.sum_up(text.strip())
        elif _PLAIN_BUILD_FAILURE.match(text):
            package.failed_build = package.name
        else:
            package.printed.add(text)

    def plain(self, line: str) -> None:
        """Before Go 1.24, build errors are plain text among the events."""
        if line.startswith("# "):
            self._building = line[2:]
        elif failure := _PLAIN_BUILD_FAILURE.match(line):
            package = self._packages.get(failure[1]) or self.transcript.add_package(failure[1])
            package.status, package.failed_build = Status.FAILED, package.name
            return
        elif _PIECE_OF_EVENT.search(line):
            self.transcript.is_cut = True
            return
        if self._building:
            self.transcript.hear_build(self._building, f"{line}\n")

    def _package(self, name: str, action: str) -> Package:
        self._building = ""
        if name not in self._packages:
            self._packages[name] = self.transcript.add_package(name)
            # Since Go 1.20 each package is announced, so one that is not has lost its start.
            is_announced = action == "start"
            self.transcript.is_cut |= self._announced is (not is_announced)
            self._announced = is_announced
        return self._packages[name]

    def _of_test(self, package: Package, name: str, action: str, text: str, elapsed: Any) -> None:
        test = package.running.get(name)
        if action == "run":
            package.start(name)
        elif action in _ENDINGS:
            self.transcript.is_cut |= test is None and not name.startswith("Benchmark")
            duration = elapsed if isinstance(elapsed, int | float) else None
            package.end(test or package.start(name), _ENDINGS[action], duration)
        elif test is None:
            package.printed.add(text)
        elif action == "output":
            test.hear(text)
        else:
            test.paused = action == "pause" or (test.paused and action != "cont")
