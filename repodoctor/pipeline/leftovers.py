"""The files that tests leave in a copy, which could change the outcome of a rerun."""

import os
from collections.abc import Iterator
from pathlib import Path

from repodoctor import folders
from repodoctor.model.project import is_generated

# File times come from a coarser clock than ours.
CLOCK_SLACK = 0.02


def listing(root: Path) -> set[str]:
    return {entry.path for entry in _entries(root)}


def written_since(root: Path, moment: float) -> bool:
    """A file that came and went again shows in its folder's time."""
    try:
        times = (entry.stat(follow_symlinks=False).st_ctime for entry in _entries(root))
        return max([root.stat().st_ctime, *times]) >= moment - CLOCK_SLACK
    except OSError:
        return True


def _entries(root: Path) -> Iterator[os.DirEntry[str]]:
    """Installed environments and build caches are left out: losing them would only cost time."""
    return folders.walk(root, skip=lambda path: is_generated(Path(path)))
