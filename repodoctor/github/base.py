"""Finding the base in what actions/checkout leaves, which is one commit with no history."""

import threading
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from repodoctor.checkout.checkout import check_ref_name
from repodoctor.checkout.git import Git
from repodoctor.errors import SetupError, UsageError
from repodoctor.github.event import Event
from repodoctor.settings import CHECK_TIMEOUT

_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")


def fetch_base(folder: Path, event: Event, wanted: str, env: Mapping[str, str]) -> str | None:
    """Fetch what `check --base` needs, and return the base's commit. A push has none."""
    tip = wanted or event.get("pull_request.base.sha") or event.get("merge_group.base_sha")
    if not tip:
        return None
    check_ref_name(tip)
    git = Git(_credentials(env), timeout=CHECK_TIMEOUT, cancel=threading.Event())
    proposed = None if wanted else event.get("pull_request.head.sha")

    parents = _parents(git, folder)
    if parents[1:] == [proposed]:
        # GitHub's trial merge. Its first parent is the base, which the event can lag behind.
        if not git.commit(folder, "HEAD^"):
            git.require(folder, *_FETCH, "--depth=2", "origin", git.commit(folder, "HEAD") or "")
        return parents[0]

    if git.value(folder, "rev-parse", "--is-shallow-repository") == "true":
        git.require(folder, *_FETCH, "--unshallow", "origin", "HEAD")
    if proposed and not git.attempt(folder, "merge-base", "--is-ancestor", proposed, "HEAD").ok:
        raise UsageError(
            "The checkout does not hold the pull request's commits, so its result would say "
            "nothing about them. Run on `pull_request`, or set the `base` input."
        )
    return (
        git.commit(folder, tip) or git.commit(folder, f"origin/{tip}") or _fetch(git, folder, tip)
    )


def _parents(git: Git, folder: Path) -> list[str]:
    """From the commit itself, since git shows none at the edge of a shallow clone."""
    header = git.require(folder, "cat-file", "commit", "HEAD").partition("\n\n")[0]
    return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]


def _fetch(git: Git, folder: Path, ref: str) -> str | None:
    if not git.attempt(folder, *_FETCH, "origin", ref).ok:
        raise SetupError(f"The origin has no branch, tag or commit named {ref}")
    return git.commit(folder, "FETCH_HEAD")


def _credentials(env: Mapping[str, str]) -> list[tuple[str, str]]:
    server, token = env.get("GITHUB_SERVER_URL"), env.get("GITHUB_TOKEN")
    if not (server and token):
        return []
    key, secret = f"http.{server}/.extraheader", b64encode(f"x-access-token:{token}".encode())
    # The empty value drops the checkout's own header. GitHub refuses a request that has two.
    return [(key, ""), (key, f"Authorization: Basic {secret.decode()}")]
