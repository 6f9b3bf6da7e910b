"""The files that tests leave in a copy, which could change the outcome of a rerun."""

from pathlib import Path

from repodoctor import folders
from repodoctor.model.project import is_generated


def listing(root: Path) -> set[str]:
    """Installed environments and build caches are left out: losing them would only cost time."""
    return {entry.path for entry in folders.walk(root, skip=lambda path: is_generated(Path(path)))}
