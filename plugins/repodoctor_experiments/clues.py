"""What the experiments look at to decide whether they are worth a run."""

import time

from repodoctor import Category, Conditions, Failure, Kind


def error_text(failure: Failure) -> str:
    parts = (failure.message, failure.details, failure.expected, failure.actual)
    return "\n".join(part[:4000] for part in parts if part)


def source_of_test(failure: Failure, conditions: Conditions) -> str:
    """The lines that lead up to the failing one, or the whole file if that is not known."""
    lines = conditions.project.read_text(failure.file).splitlines() if failure.file else []
    near = lines[max(0, failure.line - 15) : failure.line + 3] if failure.line else lines
    return "\n".join(near)[:200_000]


def points_elsewhere(failure: Failure, *categories: Category) -> bool:
    """Whether the error already names another fault of the environment."""
    return failure.kind == Kind.ENVIRONMENTAL and failure.category not in categories


def age_in_days(conditions: Conditions) -> float:
    """Of the commit; 0 where there is none."""
    committed = conditions.committed_at
    return (time.time() - committed.timestamp()) / 86400 if committed else 0
