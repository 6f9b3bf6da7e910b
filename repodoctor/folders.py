"""Handling folders that a stranger's code wrote to. Nothing here follows a link."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path


def walk(top: Path, skip: Callable[[str], bool] = lambda _: False) -> Iterator[os.DirEntry[str]]:
    """Everything below `top`, each folder before its contents, except those that `skip` names."""
    folders = [str(top)]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                entries = list(listing)
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if skip(entry.path):
                    continue
                folders.append(entry.path)
            yield entry


def remove(path: Path) -> None:
    """Remove a file, a link or a folder, even one that was made read-only."""
    if not is_folder(path):
        with suppress(OSError):
            path.unlink()
        return
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():
            _unlock(path)
            shutil.rmtree(path, ignore_errors=True)


def remove_within(path: Path) -> None:
    """As `remove`, unless a link leads to the path's folder."""
    if is_folder(path.parent):
        remove(path)


def is_folder(path: Path) -> bool:
    """Whether `path` is a folder, and no link leads to it."""
    return os.path.realpath(path) == str(path) and os.path.isdir(path)  # noqa: PTH112


def _unlock(top: Path) -> None:
    with suppress(OSError):
        top.chmod(0o700)
    for entry in walk(top):
        if entry.is_dir(follow_symlinks=False):
            with suppress(OSError):
                Path(entry.path).chmod(0o700)
