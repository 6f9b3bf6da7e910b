"""What Landlock cannot express about files.

It grants whole folders, but /tmp, /dev/shm, /dev/pts and /proc mix the sandbox's entries with the
user's. They stay forbidden, and we act there on the sandbox's behalf, on its own entries alone.
Nothing else of the sandbox can change those, so a path that we have checked stays as it was.
"""

import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from attrs import Factory, define

from repodoctor.execution.sandboxes.landlock.calls import (
    AT_FDCWD,
    Answer,
    Call,
    Family,
    Opened,
    Verdict,
    refusal,
)
from repodoctor.execution.view import View, is_within

_SHARED = re.compile(r"(/tmp|/var/tmp|/dev/shm)/[^/]+")
_PROCESS = re.compile(r"/proc/(\d+)(?:/|$)")
# Tools stop if they find one of these and cannot read it.
_CONFIGURATION = ("/gitconfig", "/etc/npmrc", "/pip.conf", "/uv.toml", "/.cargo/config.toml")
_AT_REMOVEDIR, _RENAME_NOREPLACE = 0x200, 1
_PERMISSIONS = 0o1777

Place = tuple[int | None, int]
"""Which of a call's arguments hold a folder's descriptor and a name."""


@define
class Files:
    view: View
    family: Family
    stand_ins: Mapping[str, str]
    """Texts that take the place of the host's files."""
    made: set[str] = Factory(set)
    """The sandbox's entries in the shared folders."""

    def handlers(self) -> dict[str, Callable[[Call], Answer]]:
        first, at = (None, 0), (0, 1)
        creating = os.O_CREAT | os.O_WRONLY | os.O_TRUNC
        return {
            "open": lambda c: self._open(c, first, c.integer(1), c.integer(2)),
            "creat": lambda c: self._open(c, first, creating, c.integer(1)),
            "openat": lambda c: self._open(c, at, c.integer(2), c.integer(3)),
            "mkdir": lambda c: self._make(c, first, stat.S_IFDIR | c.integer(1)),
            "mkdirat": lambda c: self._make(c, at, stat.S_IFDIR | c.integer(2)),
            "mknod": lambda c: self._make(c, first, c.integer(1)),
            "mknodat": lambda c: self._make(c, at, c.integer(2)),
            "symlink": lambda c: self._change(c, (None, 1), lambda p: p.symlink_to(c.text(0))),
            "symlinkat": lambda c: self._change(c, (1, 2), lambda p: p.symlink_to(c.text(0))),
            "unlink": lambda c: self._change(c, first, Path.unlink),
            "rmdir": lambda c: self._change(c, first, Path.rmdir),
            "unlinkat": lambda c: self._change(
                c, at, Path.rmdir if c.integer(2) & _AT_REMOVEDIR else Path.unlink
            ),
            "truncate": lambda c: self._change(
                c, first, lambda p: os.truncate(p, c.arguments[1]), follow=True
            ),
            "rename": lambda c: self._move(c, first, (None, 1), os.rename),
            "renameat": lambda c: self._move(c, at, (2, 3), os.rename),
            "renameat2": lambda c: self._move(c, at, (2, 3), partial(_rename, c.integer(4))),
            "link": lambda c: self._move(c, first, (None, 1), _link),
            "linkat": lambda c: self._move(c, at, (2, 3), _link),
            "chmod": lambda c: self._chmod(c, _path(c, first), c.integer(1)),
            "fchmod": lambda c: self._chmod(c, f"/proc/self/fd/{c.integer(0)}", c.integer(1)),
            "fchmodat": lambda c: self._chmod(c, _path(c, at), c.integer(2)),
        }

    @contextmanager
    def pinned(self, call: Call, path: str) -> Iterator[str]:
        """A name, which nothing can redirect, for a file that the sandbox may change."""
        descriptor = os.open(_as_seen_by(call, path), os.O_PATH)
        try:
            target = (name := Path(f"/proc/self/fd/{descriptor}")).readlink()
            is_made = (top := _SHARED.match(str(target))) and top[0] in self.made
            is_nameless = not name.stat().st_nlink
            if not (is_made or is_nameless or is_within(target, self.view.writable)):
                raise refusal(errno.EACCES)
            yield str(name)
        finally:
            os.close(descriptor)

    def own(self, path: str, *, follow: bool = False) -> Path | None:
        """Where it really is, if that is in a shared folder, and is the sandbox's or is free."""
        if not self._is_available(os.path.normpath(path)):
            return None
        given = Path(path)
        real = os.path.realpath(given if follow or given.name == ".." else given.parent)
        real = real if follow or given.name == ".." else f"{real}/{given.name}"
        return Path(real) if self._is_available(real) else None

    def note(self, *paths: Path) -> None:
        """Call this after each change that succeeded."""
        for path in filter(_SHARED.fullmatch, map(str, paths)):
            (self.made.add if os.path.lexists(path) else self.made.discard)(path)

    def clean_up(self) -> None:
        for path in map(Path, self.made):
            with suppress(OSError):
                (shutil.rmtree if stat.S_ISDIR(path.lstat().st_mode) else os.unlink)(path)

    def _is_available(self, path: str) -> bool:
        top = _SHARED.match(path)
        return bool(top and (top[0] in self.made or not os.path.lexists(top[0])))

    def _open(self, call: Call, place: Place, flags: int, mode: int) -> Answer:
        path = _path(call, place)
        if flags & os.O_PATH:
            return Verdict.PASS
        if own := self.own(path, follow=not flags & os.O_NOFOLLOW):
            return self._open_own(call, own, flags, mode)
        if path.startswith("/dev/pts/") and self._has_terminal(path.removeprefix("/dev/pts/")):
            return Opened(os.open(path, flags | os.O_NOCTTY), flags)
        if flags & (os.O_ACCMODE | os.O_CREAT | os.O_TRUNC):
            return Verdict.PASS
        if path.startswith("/proc"):
            return self._open_process(call, path, flags)
        is_hidden = path.endswith(_CONFIGURATION) and not self.view.shows(Path(path))
        if path in self.stand_ins or (is_hidden and os.path.lexists(path)):
            with tempfile.TemporaryFile() as file:
                os.pwrite(file.fileno(), os.fsencode(self.stand_ins.get(path, "")), 0)
                return Opened(os.dup(file.fileno()), flags)
        return Verdict.PASS

    def _open_own(self, call: Call, path: Path, flags: int, mode: int) -> Answer:
        is_new = flags & os.O_CREAT and not os.path.lexists(path)
        safe = flags | os.O_NOFOLLOW | os.O_NOCTTY | (os.O_EXCL if is_new else 0)
        if path.is_fifo() and not path.is_symlink():  # Opening it waits for the other end.
            pin = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            return partial(_reopen, pin, flags)
        descriptor = os.open(path, safe, _masked(call, mode))
        if is_new:
            self.note(path)
        return Opened(descriptor, flags)

    def _open_process(self, call: Call, path: str, flags: int) -> Answer:
        path = os.path.normpath(_as_seen_by(call, path))
        path = f"/proc/{call.thread}/mounts" if path == "/proc/mounts" else path
        is_own = (process := _PROCESS.match(path)) and int(process[1]) in self.family
        # Its links, such as `root` and `fd/1`, lead out of /proc: Landlock decides on those.
        if (is_own or path == "/proc") and not re.search(
            r"/(root|cwd|exe)\b|/(fd|map_files|ns)/", path
        ):
            return Opened(os.open(path, flags | os.O_NOFOLLOW), flags)
        return Verdict.PASS

    def _has_terminal(self, number: str) -> bool:
        return any(
            f"tty-index:\t{number}\n" in Path(f"/proc/{pid}/fdinfo/{descriptor}").read_text()
            for pid, descriptor in self.family.descriptors("/dev/ptmx")
        )

    def _make(self, call: Call, place: Place, mode: int) -> Answer:
        def make(path: Path) -> None:
            if not (stat.S_ISDIR(mode) or stat.S_ISFIFO(mode)):
                raise refusal(errno.EPERM)
            (os.mkdir if stat.S_ISDIR(mode) else os.mkfifo)(path, _masked(call, mode))

        return self._change(call, place, make)

    def _change(
        self, call: Call, place: Place, change: Callable[[Path], object], *, follow: bool = False
    ) -> Answer:
        if not (path := self.own(_path(call, place), follow=follow)):
            return Verdict.PASS
        change(path)
        self.note(path)
        return Verdict.DONE

    def _move(
        self, call: Call, old: Place, new: Place, move: Callable[[Path, Path], None]
    ) -> Answer:
        source, target = self.own(_path(call, old)), self.own(_path(call, new))
        if not (source or target):
            return Verdict.PASS
        if not (source and target):  # Tools then copy, as between two file systems.
            raise refusal(errno.EXDEV)
        move(source, target)
        self.note(source, target)
        return Verdict.DONE

    def _chmod(self, call: Call, path: str, mode: int) -> Answer:
        """Landlock would let it change the mode of any file of the user's."""
        with self.pinned(call, path) as name:
            Path(name).chmod(mode & _PERMISSIONS)
        return Verdict.DONE


def _path(call: Call, place: Place) -> str:
    """Empty if we cannot read it, as in a process that has made itself private."""
    folder, name = place
    try:
        text = call.text(name)
        return text and call.path(text, AT_FDCWD if folder is None else call.integer(folder))
    except OSError, OverflowError:
        return ""


def _as_seen_by(call: Call, path: str) -> str:
    if not (alias := re.match(r"/proc/(self|thread-self)(?=/|$)", path)):
        return path
    pid = call.status("Tgid") if alias[1] == "self" else call.thread
    return f"/proc/{pid}{path[alias.end() :]}"


def _masked(call: Call, mode: int) -> int:
    return mode & _PERMISSIONS & ~int(call.status("Umask"), 8)


def _reopen(pin: int, flags: int) -> Opened:
    try:
        return Opened(os.open(f"/proc/self/fd/{pin}", flags & ~os.O_NOFOLLOW), flags)
    finally:
        os.close(pin)


def _rename(flags: int, source: Path, target: Path) -> None:
    if flags & ~_RENAME_NOREPLACE:
        raise refusal(errno.EINVAL)
    if flags and os.path.lexists(target):
        raise refusal(errno.EEXIST)
    source.rename(target)


def _link(source: Path, target: Path) -> None:
    os.link(source, target, follow_symlinks=False)
