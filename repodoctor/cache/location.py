"""Giving each source the same throwaway folder every time."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from repodoctor import folders
from repodoctor.cache.store import Cache, is_whole, withdraw
from repodoctor.cache.workspace import State, Workspace


@contextmanager
def open_workspace(cache: Cache | None, key: object, name: str, label: str) -> Iterator[Workspace]:
    """With no cache, nothing is restored or kept."""
    if cache is None:
        folder = _new_folder(_temporary_root(None))
        try:
            yield Workspace(folder, name, None, State())
        finally:
            folders.remove(folder)
        return

    with cache.lease(key) as entry:
        folder, saved = _claim(entry, _temporary_root(cache))
        try:
            workspace = Workspace(folder, name, entry, saved)
            yield workspace
            with suppress(OSError):
                workspace.save(label)
        finally:
            folders.remove(folder)
            if not is_whole(entry):
                folders.remove(entry)
    cache.trim()


def _claim(entry: Path, parent: Path) -> tuple[Path, State]:
    """Make the entry's usual folder if we can, and take its state out of the cache."""
    was_whole = withdraw(entry)
    with suppress(OSError, ValueError, TypeError):
        folder = Path(os.fsdecode((entry / "folder").read_bytes()))
        if folder.name.startswith("repodoctor-") and folder.parent == parent:
            if folders.is_folder(folder) and folder.stat().st_uid == os.getuid():
                folders.remove(folder)  # A check was killed here.
            state = json.loads((entry / "state.json").read_bytes()) if was_whole else {}
            saved = State(**state)
            folder.mkdir(mode=0o700)
            return folder, saved
    folder = _new_folder(parent)
    (entry / "folder").write_bytes(os.fsencode(folder))
    return folder, State()


def _new_folder(parent: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix="repodoctor-", dir=parent))


def _temporary_root(cache: Cache | None) -> Path:
    """Some suites fail below a name with a dot in it, and a move across disks is a copy."""
    chosen = Path(tempfile.gettempdir()).resolve()
    if "TMPDIR" in os.environ and "." not in str(chosen):
        return chosen
    usable = [
        path.resolve()
        for path in (chosen, Path("/tmp"), Path("/var/tmp"))
        if "." not in str(path) and os.access(path, os.W_OK)
    ]
    device = cache.folder.stat().st_dev if cache else None
    return min(usable, key=lambda path: path.stat().st_dev != device, default=chosen)
