"""Where a branch left its base."""

from pathlib import Path

from attrs import frozen

from repodoctor.checkout.checkout import Checkout, check_ref_name
from repodoctor.checkout.clone import fetch_history, resolve
from repodoctor.checkout.git import Git
from repodoctor.checkout.source import Source
from repodoctor.errors import SetupError


@frozen
class Commit:
    hash: str
    subject: str


@frozen(kw_only=True)
class Lineage:
    base: str
    """The merge base."""
    commits: tuple[Commit, ...]
    """From the one after the base to the head, by first parents."""
    warning: str | None = None


def find_lineage(
    git: Git, source: Source, checkout: Checkout, ref: str | None, base: str
) -> Lineage:
    """Call this before any of the repository's code runs in the checkout."""
    check_ref_name(base)
    if folder := source.folder:
        head = git.commit(folder, ref or "HEAD")
        tip = git.commit(folder, base) or git.commit(folder, f"origin/{base}")
        if not head or not tip:
            raise SetupError(f"{source.label} has no branch, tag or commit named {base}")
    else:
        folder, head = checkout.root, checkout.commit or "HEAD"
        fetch_history(git, folder)
        tip = git.commit(folder, f"origin/{base}") if base != "HEAD" else head
        tip = tip or git.commit(folder, base) or resolve(git, folder, base)
    if fork := git.value(folder, "merge-base", head, tip):
        return Lineage(base=fork, commits=_between(git, folder, fork, head))
    warning = f"The history here does not reach a merge base, so {base} itself is the base."
    return Lineage(base=tip, commits=_between(git, folder, tip, head), warning=warning)


def _between(git: Git, folder: Path, base: str, head: str) -> tuple[Commit, ...]:
    options = ("--first-parent", "--reverse", "--no-commit-header", "--format=%H %s")
    lines = git.require(folder, "rev-list", *options, f"{base}..{head}", "--").split("\n")
    return tuple(Commit(*line.partition(" ")[::2]) for line in lines if line)
