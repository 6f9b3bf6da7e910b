"""What the experiments look at to decide whether they are worth a run."""

import time

from repodoctor import Conditions, Failure


def error_text(failure: Failure) -> str:
    parts = (failure.message, failure.details, failure.expected, failure.actual)
    return "\n".join(part[:4000] for part in parts if part)


def source_of_test(failure: Failure, conditions: Conditions) -> str:
    return conditions.project.read_text(failure.file)[:200_000] if failure.file else ""


def age_in_days(conditions: Conditions) -> float:
    """Of the commit; 0 where there is none."""
    committed = conditions.committed_at
    return (time.time() - committed.timestamp()) / 86400 if committed else 0
