"""Noticing what changed in a folder without keeping a copy of it.

A write always moves a file's ctime, and no unprivileged process can move it back.
"""

import hashlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from repodoctor import folders

Snapshot = dict[str, tuple[int, int, int, int]]
"""For each absolute path: mode, size, inode and ctime. A folder has only the first."""


def take(tops: Iterable[Path]) -> Snapshot:
    snapshot = {}
    for top in filter(folders.is_folder, tops):
        for entry in folders.walk(top):
            try:
                found = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            is_folder = stat.S_ISDIR(found.st_mode)
            details = (0, 0, 0) if is_folder else (found.st_size, found.st_ino, found.st_ctime_ns)
            snapshot[entry.path] = (found.st_mode, *details)
    return snapshot


def damaged(before: Snapshot, after: Snapshot) -> list[str]:
    """The paths that were changed or removed."""
    return [path for path, state in before.items() if after.get(path) != state]


def size(snapshot: Snapshot) -> int:
    """In bytes, with hard links counted once."""
    return sum({inode: length for _, length, inode, _ in snapshot.values()}.values())


def source_digests(root: Path) -> dict[str, str]:
    """A digest of each file of a fresh checkout, by its path from `root`."""
    digests = {}
    for entry in folders.walk(root, skip=lambda path: path == f"{root}/.git"):
        path = Path(entry.path)
        if entry.is_symlink():
            state = f"link {path.readlink()}"
        elif entry.is_file():
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            state = f"{content} {entry.stat().st_mode & stat.S_IXUSR}"
        else:
            continue
        digests[entry.path[len(os.fspath(root)) + 1 :]] = state
    return digests
