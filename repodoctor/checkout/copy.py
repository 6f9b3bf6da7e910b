"""Copying a working folder as git sees it: with its changes, and without its ignored files."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from repodoctor.checkout.git import Git
from repodoctor.errors import SetupError
from repodoctor.model.project import is_generated


def copy_folder(git: Git, folder: Path, root: Path) -> None:
    made: set[Path] = set()
    for source in _files(git, folder):
        if source.is_relative_to(root.parent):
            continue
        target = root / source.relative_to(folder)
        if target.parent not in made:
            target.parent.mkdir(parents=True, exist_ok=True)
            made.add(target.parent)
        try:
            _copy(source, target, folder)
        except OSError as error:
            raise SetupError(f"Could not copy {source}: {error.strerror}") from error


def _copy(source: Path, target: Path, folder: Path) -> None:
    mode = source.lstat().st_mode
    if stat.S_ISLNK(mode):
        link = source.readlink()
        # A link back into the user's folder would let the tests write to it.
        inside = link.is_relative_to(folder)
        target.symlink_to(os.path.relpath(link, source.parent) if inside else link)
    elif stat.S_ISREG(mode):
        shutil.copyfile(source, target)
        target.chmod(0o755 if mode & stat.S_IXUSR else 0o644)
    elif stat.S_ISDIR(mode):
        target.mkdir(exist_ok=True)


def _files(git: Git, folder: Path) -> Iterator[Path]:
    @cache
    def is_real(directory: Path) -> bool:
        return directory.resolve() == directory

    @cache
    def is_installed(directory: Path) -> bool:
        return directory != folder and (is_generated(directory) or is_installed(directory.parent))

    for entry in dict.fromkeys(_listing(git, folder).split("\0")[:-1]):
        path, untracked = folder / entry[2:], entry.startswith("?")
        if not os.path.lexists(path) or not is_real(path.parent):
            continue
        if untracked and is_installed(path.parent):
            continue
        yield path
        # git lists a submodule, or any repository inside another, as one entry.
        if not path.is_symlink() and os.path.lexists(path / ".git"):
            yield from _files(git, path)


def _listing(git: Git, folder: Path) -> str:
    command = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
    if listing := git.value(folder, *command):
        return listing
    # Not under git, or ignored by the repository around it. Its .gitignore files still count.
    with tempfile.TemporaryDirectory(prefix="repodoctor-") as store:
        git.require(Path(store), "init", "--quiet", "--bare")
        return git.require(folder, f"--git-dir={store}", "--work-tree=.", *command)
