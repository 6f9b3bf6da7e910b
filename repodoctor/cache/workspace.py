"""The throwaway folder of one check, and the installed environment that outlives it.

Installed environments hold absolute paths, so each source gets the same folder every time. Its
contents move into the cache when the check ends, less all that the tests added or changed, and
move back for the next. Nothing is copied, and a check that is killed leaves nothing to reuse.
"""

import json
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any

from attrs import Factory, asdict, define

from repodoctor import folders
from repodoctor.cache import snapshot
from repodoctor.cache.snapshot import Snapshot
from repodoctor.cache.store import digest, record

# Where nothing locks dependencies, a new release would change what a cold run installs.
MAX_AGE_SECONDS = 24 * 3600


class Reuse(IntEnum):
    NOTHING = 0
    DEPENDENCIES = 1
    EVERYTHING = 2


@define(kw_only=True)
class State:
    dependencies: str = ""
    """A digest of all that decides the dependencies."""
    version: str = ""
    sources: dict[str, str] = Factory(dict)
    installed_at: float = Factory(time.time)
    intact: bool = False
    """Whether the tests left the whole tree as it was installed, but for adding to it."""
    separable: bool = True
    """Whether removing `late` gives the dependencies back as they were."""
    late: list[str] = Factory(list)
    """What steps that depend on the source added to the dependencies' folders."""
    notes: dict[str, Any] = Factory(dict)


class Workspace:
    def __init__(self, folder: Path, name: str, entry: Path | None, saved: State) -> None:
        self.root = folder / "copy" / name
        self.home = folder / "home"
        self.root.parent.mkdir()
        self.home.mkdir()
        self._folder = folder
        self._entry = entry
        self._saved = saved
        self._state = State()
        self._keep: Sequence[Path] = ()
        self._marked: list[Path] = []
        self._dependencies: Snapshot = {}
        self._installed: Snapshot | None = None

    @property
    def notes(self) -> dict[str, Any]:
        """JSON data that is kept for as long as the dependencies are."""
        return self._state.notes

    def restore(
        self,
        setup: object,
        inputs: Sequence[str],
        version: str,
        keep: Sequence[Path],
        caches: Sequence[Path],
    ) -> Reuse:
        """Bring back what still holds for the fresh checkout in `root`."""
        if not self._entry:
            return Reuse.NOTHING
        sources = snapshot.source_digests(self.root)
        key = digest((setup, [self._input_digest(path, sources) for path in inputs]))
        self._state = State(dependencies=key, version=version, sources=sources)
        self._keep = keep
        saved, tree = self._saved, self._entry / "tree"
        is_fresh = 0 <= time.time() - saved.installed_at < MAX_AGE_SECONDS
        if saved.dependencies != key or not is_fresh:
            return Reuse.NOTHING

        if saved.intact and (saved.sources, saved.version) == (sources, version):
            self._state = saved
            for part in (self.root.parent, self.home):
                folders.remove(part)
                shutil.move(tree / part.name, part)
            return Reuse.EVERYTHING
        # One of these folders that is already there was committed, and must not be replaced.
        if not saved.separable or any(map(os.path.lexists, keep)):
            return Reuse.NOTHING
        self._state.installed_at, self._state.notes = saved.installed_at, saved.notes
        self._restore_times(tree)
        for late in saved.late:
            folders.remove_within(tree / late)
        for path in sorted({*keep, *caches}):
            self._move_back(tree, path)
        return Reuse.DEPENDENCIES

    def mark_dependencies(self, keep: Sequence[Path]) -> None:
        """Call this before steps that depend on the source run over these folders."""
        if self._entry:
            self._dependencies |= snapshot.take(keep)
            self._marked += keep

    def mark_installed(self) -> None:
        """Call this once the whole install has worked, before any test runs."""
        if not self._entry:
            return
        self._installed = snapshot.take([self._folder])
        marked = _prefixes(self._marked)
        self._state.late += [
            os.path.relpath(path, self._folder)
            for path in self._installed.keys() - self._dependencies.keys()
            if path.startswith(marked)
        ]
        self._state.separable &= not snapshot.damaged(self._dependencies, self._installed)

    def save(self, label: str) -> None:
        if not self._entry or self._installed is None:
            return
        now = snapshot.take([self._folder])
        damaged = snapshot.damaged(self._installed, now)
        kept = _prefixes(self._keep)
        if any(f"{path}/".startswith(kept) for path in damaged):
            return
        for path in sorted([*damaged, *(now.keys() - self._installed.keys())]):
            folders.remove_within(Path(path))
            if os.path.lexists(path):
                return
        self._state.intact = not damaged
        folders.remove(self._entry / "tree")
        shutil.move(self._folder, self._entry / "tree")
        (self._entry / "state.json").write_text(json.dumps(asdict(self._state)))
        record(self._entry, label, snapshot.size(self._installed))

    def _input_digest(self, path: str, sources: dict[str, str]) -> object:
        """Of a file, of what a link points to, or of all the files in a folder."""
        real = os.path.relpath(os.path.realpath(self.root / path), self.root)
        if not (self.root / real).is_dir():
            return sources.get(real)
        return sorted(item for item in sources.items() if real == "." or item[0].startswith(real))

    def _restore_times(self, tree: Path) -> None:
        """Build tools take a newer file for a changed one."""
        old_root = tree / self.root.relative_to(self._folder)
        for path, _ in self._saved.sources.items() & self._state.sources.items():
            with suppress(OSError):
                then = (old_root / path).lstat().st_mtime_ns
                os.utime(self.root / path, ns=(then, then), follow_symlinks=False)

    def _move_back(self, tree: Path, path: Path) -> None:
        if not path.is_relative_to(self._folder) or os.path.realpath(path) != str(path):
            return
        old = tree / path.relative_to(self._folder)
        if os.path.lexists(old) and folders.is_folder(old.parent) and not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(old, path)


def _prefixes(paths: Sequence[Path]) -> tuple[str, ...]:
    return tuple(f"{path}/" for path in paths)
