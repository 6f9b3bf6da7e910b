"""Handing over an accepted patch: to the working copy, or as a draft pull request."""

import hashlib
import os
import re
from functools import partial

from attrs import evolve

from repodoctor.ai import patch as patches
from repodoctor.ai.original import Original
from repodoctor.errors import RepodoctorError, UsageError
from repodoctor.github.client import Client, FileChange, repository_of
from repodoctor.model.repair import Repair
from repodoctor.reports import repair as write_up
from repodoctor.reports.redaction import Redactor


class Delivery:
    """Made before the work starts, so that no model is paid for a patch that cannot go anywhere."""

    def __init__(self, original: Original, *, apply: bool, draft_pr: bool) -> None:
        self._original = original
        self._folder = original.source.folder if apply else None
        if apply and (not self._folder or original.ref):
            raise UsageError("--apply needs a folder as it stands, not a URL or --ref")
        self._client = _client(original) if draft_pr else None

    def deliver(self, repair: Repair, patch: patches.Patch) -> Repair:
        try:
            if self._folder:
                patches.apply(patch, self._folder)
                repair = evolve(repair, applied=True)
            if self._client:
                repair = evolve(repair, pull_request=self._open(self._client, repair, patch))
        except (RepodoctorError, OSError) as error:
            return evolve(repair, undelivered=Redactor(os.environ).text(str(error)))
        return repair

    def _open(self, client: Client, repair: Repair, patch: patches.Patch) -> str:
        root, parent = self._original.project.root, self._original.checkout.commit or ""
        changes = [
            FileChange(
                path=edit.path,
                content=patches.encode(edit.after),
                executable=os.access(root / edit.path, os.X_OK),
            )
            for edit in patch
        ]
        digest = hashlib.sha256(patches.encode(parent + repair.patch)).hexdigest()
        return client.open_draft(
            changes,
            parent=parent,
            branch=f"repodoctor/{digest[:12]}",
            title=write_up.title(repair),
            body=write_up.for_pull_request(repair),
            base=self._branch(),
        )

    def _branch(self) -> str | None:
        """The branch that was tested, if it was one."""
        original = self._original
        ask = partial(original.git().value, original.source.folder or original.project.root)
        name = ask("rev-parse", "--symbolic-full-name", original.ref or "HEAD") or ""
        branch = re.fullmatch(r"refs/(?:heads|remotes/origin)/(.+)", name)
        return branch[1] if branch else None


def _client(original: Original) -> Client:
    source, checkout = original.source, original.checkout
    if not checkout.has_git or not checkout.commit:
        raise UsageError("--draft-pr needs the top folder of a git repository, or its URL")
    if checkout.dirty:
        raise UsageError("--draft-pr needs a commit to build on; commit and push your changes")
    url = source.location
    if source.folder:
        url = original.git().value(source.folder, "config", "--get", "remote.origin.url") or ""
    return Client.from_environment(os.environ, repository_of(url))
