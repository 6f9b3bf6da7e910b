"""Running one process to its end, with its output spooled to disk."""

import itertools
import os
import shutil
import threading
import time
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from attrs import frozen

from repodoctor.model.sandbox import Policy, Request, Sandbox

MAX_OUTPUT_BYTES = 2 * 1024**3
NOT_FOUND = 127
POLL_SECONDS = 0.05
_POLLS_PER_CENSUS = 5


class Stop(StrEnum):
    """Why we ended a process, as the end of a sentence about it."""

    TIMEOUT = "timed out"
    CANCELLED = "was interrupted"
    OUTPUT = f"printed more than the limit of {MAX_OUTPUT_BYTES >> 30} GiB"
    DISK = "was stopped: no space left on device for its output"
    MEMORY = "ran out of memory at the sandbox's cap"
    PROCESSES = "started more processes than the sandbox's cap"


@frozen(kw_only=True)
class Outcome:
    log: Path
    exit_status: int | None
    """None if it was stopped."""
    stopped: Stop | None = None
    duration: float = 0

    @property
    def ok(self) -> bool:
        return self.exit_status == 0


def execute(
    sandbox: Sandbox,
    request: Request,
    log: Path,
    *,
    timeout: float,
    cancel: threading.Event | None = None,
) -> Outcome:
    """Run `request`. However this returns or raises, nothing that it started is left running."""
    started = time.monotonic()
    exited = threading.Event()
    statuses: list[int] = []
    stopped = None
    with _Spool(log) as spool:
        try:
            with sandbox.start(request, spool.inlet) as process:

                def wait() -> None:
                    try:
                        statuses.append(process.wait())
                    finally:
                        exited.set()

                threading.Thread(target=wait, daemon=True).start()
                polls = itertools.count(1)
                while not stopped and not exited.wait(POLL_SECONDS):
                    stopped = spool.stopped or reason_to_stop(started + timeout, cancel)
                    if next(polls) % _POLLS_PER_CENSUS == 0:
                        stopped = stopped or _cap_reached(process.pid, request.policy)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            os.write(spool.inlet, _could_not_start(request, error).encode(errors="replace"))
            statuses.append(NOT_FOUND)
    stopped = stopped or spool.stopped
    return Outcome(
        log=log,
        exit_status=statuses[0] if statuses and not stopped else None,
        stopped=stopped,
        duration=time.monotonic() - started,
    )


def reason_to_stop(deadline: float, cancel: threading.Event | None) -> Stop | None:
    if cancel and cancel.is_set():
        return Stop.CANCELLED
    return Stop.TIMEOUT if time.monotonic() >= deadline else None


def _cap_reached(pid: int, policy: Policy) -> Stop | None:
    """Measured, since limits on address space break Node, Go and sanitizers, and spare root."""
    if not (policy.max_memory or policy.max_processes):
        return None
    import psutil

    tree = []
    with suppress(psutil.Error):
        tree = [leader := psutil.Process(pid), *leader.children(recursive=True)]
    if policy.max_processes and len(tree) > policy.max_processes:
        return Stop.PROCESSES

    def memory(info: str, measure: str) -> int:
        total = 0
        for process in tree:
            with suppress(psutil.Error):
                sizes = process.as_dict([info])[info] or process.memory_info()
                total += getattr(sizes, measure, sizes.rss)
        return total

    # The quick measure counts a page once for each process that shares it.
    cap = policy.max_memory
    if cap and memory("memory_info", "rss") > cap and memory("memory_full_info", "pss") > cap:
        return Stop.MEMORY
    return None


def _could_not_start(request: Request, error: OSError) -> str:
    program = request.argv[0]
    if request.cwd.is_dir() and not shutil.which(program, path=request.env.get("PATH")):
        return f"{program}: command not found\n"
    return f"{program}: {error}\n"


class _Spool:
    """A pipe into a file. Given the file itself, `> /dev/stdout` in a test would empty it."""

    def __init__(self, log: Path) -> None:
        self.stopped: Stop | None = None
        self._file = log.open("wb")
        self._outlet, self.inlet = os.pipe()
        self._thread = threading.Thread(target=self._copy, daemon=True)

    def __enter__(self) -> _Spool:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.inlet)
        # Without a sandbox, a process that escaped us can hold the pipe open for ever.
        self._thread.join(timeout=5)

    def _copy(self) -> None:
        try:
            with self._file as file:
                while chunk := os.read(self._outlet, 1 << 16):
                    file.write(chunk)
                    file.flush()
                    if file.tell() > MAX_OUTPUT_BYTES:
                        self.stopped = Stop.OUTPUT
                        break
        except OSError:
            self.stopped = Stop.DISK
        finally:
            os.close(self._outlet)
