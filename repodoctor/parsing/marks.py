"""What our own JUnit and CTRF reports add to those formats, so that they read back the same."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from repodoctor.model.case import Failure, Scope

PREFIX = "repodoctor."
_TEXTS = ("framework", "name", "file", "expected", "actual")


def restore(failure: Failure, marks: Mapping[str, Any]) -> Failure | None:
    """None for the entry that only tells other tools that the run was incomplete."""
    if marks.get("scope") == "incomplete":
        return None
    if marks.get("scope") not in tuple(Scope):
        return failure
    texts: dict[str, Any] = {name: str(marks[name]) for name in _TEXTS if name in marks}
    line = str(marks.get("line"))
    return evolve(
        failure, scope=marks["scope"], line=int(line[:9]) if line.isdecimal() else None, **texts
    )
