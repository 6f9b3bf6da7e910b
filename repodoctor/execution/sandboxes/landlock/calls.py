"""System calls that the kernel holds for us to answer.

The caller's other threads can change its memory and descriptors at any time. So a call that is
allowed because of what they hold is made here, on its behalf. One that is passed back to the
kernel still has to get past Landlock.
"""

import ctypes
import errno
import fcntl
import os
import select
import struct
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from pathlib import Path

import psutil
from attrs import frozen

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_IS_WAITING, _SET_FLAGS = 0x40082102, 0x40082104
_CONTINUE, _AND_SEND, _WAKE_ON_THIS_CPU = 1, 2, 1
_PIDFD_OPEN, _PIDFD_GETFD = 434, 438
_NOTICE = struct.Struct("QIIiIQ6Q")
_PATH_MAX = 4096
AT_FDCWD = -100

_libc = ctypes.CDLL(None, use_errno=True)


class Verdict(Enum):
    PASS = auto()
    """The kernel makes the call."""
    DONE = auto()
    """It succeeded."""


@frozen
class Opened:
    """The call returns a copy of this descriptor."""

    descriptor: int
    flags: int


Answer = Verdict | Opened | Callable[[], Verdict | Opened]
"""A function is for work that may block, and gets a thread. To fail a call, raise OSError."""


@frozen
class Call:
    channel: int
    id: int
    thread: int
    arguments: tuple[int, ...]

    def integer(self, index: int) -> int:
        return ctypes.c_int(self.arguments[index]).value

    def read(self, index: int, size: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, self.arguments[index])
        finally:
            os.close(memory)

    def text(self, index: int) -> str:
        return os.fsdecode(self.read(index, _PATH_MAX).partition(b"\0")[0])

    def path(self, name: str, folder: int = AT_FDCWD) -> str:
        if name.startswith("/"):
            return name
        link = "cwd" if folder == AT_FDCWD else f"fd/{folder}"
        return f"{os.readlink(f'/proc/{self.thread}/{link}')}/{name}"  # noqa: PTH115

    def status(self, key: str) -> str:
        text = Path(f"/proc/{self.thread}/status").read_text(errors="replace")
        return text.partition(f"\n{key}:")[2].split()[0]

    def borrow(self, index: int) -> int:
        """Our own copy of one of its descriptors."""
        copy = borrow(int(self.status("Tgid")), self.integer(index))
        try:
            # If it has died, another process may have its id by now.
            fcntl.ioctl(self.channel, _IS_WAITING, struct.pack("Q", self.id))
        except OSError:
            os.close(copy)
            raise
        return copy

    def answer(self, decide: Callable[[], Answer]) -> None:
        try:
            answer = decide()
            if isinstance(answer, Opened):
                self._hand_over(answer)
            elif isinstance(answer, Verdict):
                self._send(0, _CONTINUE if answer is Verdict.PASS else 0)
            else:
                threading.Thread(target=self.answer, args=(answer,), daemon=True).start()
        except Exception as error:  # A call that gets no answer would hang.
            self._send(getattr(error, "errno", None) or errno.EINVAL, 0)

    def _hand_over(self, opened: Opened) -> None:
        flags = opened.flags & os.O_CLOEXEC
        try:
            request = struct.pack("QIIII", self.id, _AND_SEND, opened.descriptor, 0, flags)
            fcntl.ioctl(self.channel, _ADD_DESCRIPTOR, request)
        finally:
            os.close(opened.descriptor)

    def _send(self, error: int, flags: int) -> None:
        with suppress(OSError):  # It was killed.
            fcntl.ioctl(self.channel, _SEND, struct.pack("QqiI", self.id, 0, -error, flags))


@frozen
class Family:
    """The processes in one sandbox: those that descend from its launcher."""

    launcher: int

    def __contains__(self, pid: int) -> bool:
        with suppress(psutil.Error):
            while pid > 1 and (pid := psutil.Process(pid).ppid()) != self.launcher:
                pass
            return pid == self.launcher
        return False

    def descriptors(self, target: str) -> Iterator[tuple[int, int]]:
        """Each (process, descriptor) that leads to `target`."""
        for process in psutil.Process(self.launcher).children(recursive=True):
            with suppress(OSError):
                for link in Path(f"/proc/{process.pid}/fd").iterdir():
                    with suppress(OSError):
                        if str(link.readlink()) == target:
                            yield process.pid, int(link.name)


def borrow(pid: int, descriptor: int) -> int:
    process = _checked(_libc.syscall(_PIDFD_OPEN, pid, 0))
    try:
        return _checked(_libc.syscall(_PIDFD_GETFD, process, descriptor, 0))
    finally:
        os.close(process)


def refusal(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def serve(channel: int, handlers: Mapping[int, Callable[[Call], Answer]]) -> None:
    """Answer calls until no process is left to make one."""
    with suppress(OSError):
        fcntl.ioctl(channel, _SET_FLAGS, _WAKE_ON_THIS_CPU)
    poller = select.poll()
    poller.register(channel, select.POLLIN)
    while not poller.poll()[0][1] & (select.POLLHUP | select.POLLNVAL):
        with suppress(FileNotFoundError, InterruptedError):  # A signal came first.
            notice = fcntl.ioctl(channel, _RECEIVE, bytes(_NOTICE.size))
            identifier, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
            call = Call(channel, identifier, thread, tuple(arguments))
            call.answer(partial(handlers[number], call))


def _checked(result: int) -> int:
    if result < 0:
        raise refusal(ctypes.get_errno())
    return result
