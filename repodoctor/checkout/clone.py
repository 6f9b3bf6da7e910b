"""Shallow clones, and what more they sometimes need."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from repodoctor.checkout.git import Git, complaint
from repodoctor.errors import SetupError
from repodoctor.model.project import Project

_HASH = re.compile(r"[0-9a-f]{7,64}")


def clone(git: Git, location: str, ref: str | None, root: Path) -> str:
    """Fetch `ref` of the repository into `root`, with no files checked out. Return its commit."""
    by_name = ref is not None and not _HASH.fullmatch(ref)
    command = ("clone", "--quiet", "--no-checkout", "--no-local", "--origin=origin")
    target = ("--", location, str(root))
    branch = (f"--branch={ref}",) if by_name else ()

    answer = git.attempt(root.parent, *command, "--depth=1", *branch, *target)
    if "not found in upstream" in answer.errors:
        by_name, branch = False, ()
        answer = git.attempt(root.parent, *command, "--depth=1", *target)
    if "does not support shallow" in answer.errors:
        answer = git.attempt(root.parent, *command, *branch, *target)
    if not answer.ok:
        raise SetupError(
            f"Could not clone {location}: {complaint(answer)}",
            hint="Check the URL. A private repository needs credentials that git can use "
            "without asking: an SSH agent or a credential helper.",
        )
    if ref is not None and not by_name:
        return resolve(git, root, ref)
    if commit := git.commit(root, "HEAD"):
        return commit
    raise SetupError(f"{location} is empty: its default branch has no commits")


def resolve(git: Git, root: Path, ref: str) -> str:
    """Return the commit that `ref` names at the origin, and fetch as little as finds it."""
    if _HASH.fullmatch(ref) and (commit := git.commit(root, ref)):
        return commit
    depth = ("--depth=1",) if _is_shallow(root) else ()
    fetched = git.attempt(root, "fetch", "--quiet", *depth, "origin", "--", ref).ok
    if fetched and (commit := git.commit(root, "FETCH_HEAD")):
        return commit
    # A server is never asked for an abbreviated hash, or for one such as main~2.
    if _HASH.fullmatch(ref) or re.search(r"[~^]", ref):
        fetch_history(git, root)
        if commit := git.commit(root, ref) or git.commit(root, f"origin/{ref}"):
            return commit
    raise SetupError(f"There is no branch, tag or commit named {ref}")


def fetch_history(git: Git, root: Path) -> bool:
    """Complete a shallow clone with every branch and tag."""
    depth = ("--unshallow",) if _is_shallow(root) else ()
    refs = ("+HEAD:refs/remotes/origin/tip", "+refs/heads/*:refs/remotes/origin/*")
    return git.attempt(root, "fetch", "--quiet", "--tags", *depth, "origin", *refs).ok


def fetch_submodules(git: Git, root: Path, origin: str | None = None) -> Iterator[str]:
    """Fill each empty submodule folder, and yield a warning for each that stays empty."""
    config = ("-c", f"remote.origin.url={origin}") if origin else ()
    update = (*config, "submodule", "--quiet", "update", "--init", "--recursive", "--checkout")
    project = Project(root)
    for path in project.submodules:
        if not project.is_dir(path) or any((root / path).iterdir()):
            continue
        answer = git.attempt(root, *update, "--depth=1", "--", path)
        if "shallow" in answer.errors or "did not contain" in answer.errors:
            _discard_submodule(root, path)
            answer = git.attempt(root, *update, "--", path)
        if not answer.ok:
            _discard_submodule(root, path)
            yield f"The submodule {path} could not be fetched: {complaint(answer)}"


def _discard_submodule(root: Path, path: str) -> None:
    """A URL with a commit that it lacks must not bring us somebody's private repository."""
    pointer = root / path / ".git"
    if pointer.is_file() and not any(entry != pointer for entry in pointer.parent.iterdir()):
        store = (pointer.parent / pointer.read_text().removeprefix("gitdir:").strip()).resolve()
        pointer.unlink()
        if store.is_relative_to(root / ".git"):
            shutil.rmtree(store)


def _is_shallow(root: Path) -> bool:
    return (root / ".git" / "shallow").exists()
