"""The outcome of `fix` or `ask`."""

from enum import StrEnum

from attrs import frozen

from repodoctor.model.case import Failure
from repodoctor.model.report import Report


class Decision(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    UNCHANGED = "unchanged"
    """There was nothing to fix, or the request called for no change."""


@frozen(kw_only=True)
class Repair:
    decision: Decision = Decision.UNCHANGED
    patch: str = ""
    """For `git apply`. Empty unless it was accepted."""
    fixed: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    """The names of the new tests."""
    possible_bugs: tuple[Failure, ...] = ()
    """New tests that fail."""
    evidence: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """What a reader should look at closely."""
    objections: tuple[str, ...] = ()
    """Why it was rejected."""
    refused: tuple[str, ...] = ()
    """Edits that the model tried, and was not allowed."""
    reports: tuple[Report, ...] = ()
    """With an accepted patch, its run of all tests. Otherwise the runs of the original files."""
    answer: str = ""
    """The model's own words, which nothing has checked."""
    model: str = ""
    requests: int = 0
    tokens: int = 0
    applied: bool = False
    pull_request: str | None = None
    undelivered: str | None = None
    """Why the patch could not be applied, or the pull request opened."""
    warnings: tuple[str, ...] = ()
