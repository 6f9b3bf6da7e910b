"""Applying the rule table to a failure."""

import re
from collections.abc import Sequence

from repodoctor.model.case import Failure
from repodoctor.model.diagnosis import Context, Diagnosis
from repodoctor.model.rule import Rule


def match_rules(failure: Failure, context: Context, rules: Sequence[Rule]) -> Diagnosis:
    for rule in rules:
        if re.search(rule.pattern, failure.message):
            return Diagnosis(kind=rule.kind, category=rule.category, hint=rule.hint)
    return Diagnosis()
