"""A source, checked out into a folder of ours."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from attrs import frozen

from repodoctor import folders
from repodoctor.checkout.clone import clone, fetch_submodules
from repodoctor.checkout.copy import copy_folder
from repodoctor.checkout.git import Git
from repodoctor.checkout.source import Source
from repodoctor.errors import SetupError, UsageError


@frozen(kw_only=True)
class Checkout:
    root: Path
    commit: str | None = None
    committed_at: datetime | None = None
    dirty: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def has_git(self) -> bool:
        return (self.root / ".git").is_dir()


def check_out(git: Git, source: Source, ref: str | None, root: Path) -> Checkout:
    """Put the source's files in `root`, which must not exist yet."""
    if ref is not None:
        check_ref_name(ref)
    if source.folder is None:
        return _from_commit(git, source.location, ref, root)
    if ref is None:
        return _from_folder(git, source.folder, root)
    if not (commit := git.commit(source.folder, ref)):
        raise SetupError(f"{source.label} has no branch, tag or commit named {ref}")
    top = Path(git.require(source.folder, "rev-parse", "--show-toplevel").rstrip("\n"))
    if top == source.folder:
        return _from_commit(git, str(top), commit, root, _origin(git, top))
    return _from_subfolder(git, top, source.folder.relative_to(top), commit, root)


def check_ref_name(ref: str) -> None:
    if not ref or ref.startswith("-") or "\0" in ref or ":" in ref:
        raise UsageError(f"{ref!r} is not the name of a branch, tag or commit")


def _from_commit(
    git: Git, location: str, ref: str | None, root: Path, origin: str | None = None
) -> Checkout:
    commit = clone(git, location, ref, root)
    git.require(root, "reset", "--quiet", "--hard", commit)
    warnings = tuple(fetch_submodules(git, root, origin))
    return Checkout(root=root, commit=commit, committed_at=_date(git, root), warnings=warnings)


def _from_subfolder(git: Git, top: Path, inner: Path, commit: str, root: Path) -> Checkout:
    whole = root.with_name(f"{root.name}-whole")
    checkout = _from_commit(git, str(top), commit, whole, _origin(git, top))
    if not (whole / inner).is_dir() or (whole / inner).resolve() != whole / inner:
        raise SetupError(f"Commit {commit[:8]} has no folder {inner}")
    (whole / inner).rename(root)
    folders.remove(whole)
    return Checkout(root=root, commit=commit, committed_at=checkout.committed_at)


def _from_folder(git: Git, folder: Path, root: Path) -> Checkout:
    is_top = (folder / ".git").exists()
    commit = git.commit(folder, "HEAD") if is_top else None
    if commit:
        # The copy gets a .git of our making: the original's hooks and tokens stay behind.
        with suppress(SetupError):
            clone(git, str(folder), None, root)
            git.require(root, "reset", "--quiet")
    root.mkdir(exist_ok=True)
    copy_folder(git, folder, root)
    if not (root / ".git").is_dir():
        return Checkout(root=root, commit=commit)
    return Checkout(
        root=root,
        commit=commit,
        committed_at=_date(git, root),
        dirty=bool(git.value(root, "status", "--porcelain", "--ignore-submodules")),
        warnings=tuple(fetch_submodules(git, root, _origin(git, folder))),
    )


def _origin(git: Git, folder: Path) -> str | None:
    """The URL that relative submodule URLs start from, less its credentials."""
    from urllib.parse import urlsplit

    url = git.value(folder, "config", "--get", "remote.origin.url")
    if url and url.startswith("http"):
        parts = urlsplit(url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return url


def _date(git: Git, root: Path) -> datetime | None:
    """When it was committed, in the author's time zone."""
    dates = git.require(root, "log", "-1", "--no-show-signature", "--format=%cI %aI").split()
    with suppress(ValueError, OverflowError):
        committed, authored = map(datetime.fromisoformat, dates)
        return committed.astimezone(authored.tzinfo)
    return None
