"""What our own JUnit and CTRF reports add to those formats, so that they read back the same."""

from collections.abc import Mapping
from typing import Any

import attrs

from repodoctor.model.case import Failure

_TYPES = {"line": int, "proved": bool}


def restore(failure: Failure, marks: Mapping[str, Any]) -> Failure | None:
    """None for the entry that only tells other tools that the run was incomplete."""
    if marks.get("scope") == "incomplete":
        return None
    fields: dict[str, Any] = {
        name: value
        for name, value in marks.items()
        if name in attrs.fields_dict(Failure) and isinstance(value, _TYPES.get(name, str))
    }
    if not fields:
        return failure
    try:
        return attrs.evolve(Failure(**fields), message=failure.message, output=failure.output)
    except ValueError:
        return failure
