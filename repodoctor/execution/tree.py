"""Starting a process group that cannot outlive us."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from attrs import frozen

# Its input closes when we die, even by SIGKILL.
_WATCHDOG = 'read _; "$@"'
_FATAL_SIGNALS = ("SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGKILL", "SIGSEGV", "SIGTERM")


@contextmanager
def spawn(argv: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Like `Popen`, with no terminal. Its group is killed when the context ends, or when we do."""
    process = subprocess.Popen(
        argv, **{"stdin": subprocess.DEVNULL, **options}, start_new_session=True
    )
    try:
        with on_our_death(("kill", "-s", "KILL", "--", f"-{process.pid}")):
            yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def on_our_death(argv: Sequence[str]) -> Iterator[None]:
    """Have a command run if we die before the context ends."""
    with subprocess.Popen(
        ("/bin/sh", "-c", _WATCHDOG, "sh", *argv),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


@frozen
class Wrapped:
    """A command seen through a program that, like a shell, reports a signal as 128 + its number."""

    wrapper: subprocess.Popen[bytes]

    @property
    def pid(self) -> int:
        return self.wrapper.pid

    def wait(self) -> int:
        status = self.wrapper.wait()
        is_signal = any(status == 128 + signal.Signals[name] for name in _FATAL_SIGNALS)
        return 128 - status if is_signal else status
