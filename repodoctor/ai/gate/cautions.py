"""What both a cheat and an honest repair can look like, so that only a reader can decide."""

import re
from collections.abc import Iterable, Iterator, Mapping

from repodoctor.ai.gate.lexing import language, without_comments
from repodoctor.ai.patch import Patch
from repodoctor.model.case import Failure

_LITERAL = re.compile(r"""(?<![\w.])\d[\d.]*(?!\w)|(?<=")[^"\n]+(?=")|(?<=')[^'\n]+(?=')""")
_BRANCH = re.compile(r"\b(?:if|case|match|switch)\b|\?|=>")
_ASSERTION = re.compile(r"\bassert|\bAssertionError\b")
_TEST_REACH = 3


def cautions(source: Patch, fixed: Iterable[Failure], texts: Mapping[str, str]) -> Iterator[str]:
    tested = {failure.name: _values(failure, texts) for failure in fixed}
    for edit in source:
        if not language(edit.path):
            continue
        before, after = (without_comments(edit.path, t or "") for t in (edit.before, edit.after))
        if len(_ASSERTION.findall(after)) < len(_ASSERTION.findall(before)):
            yield f"The patch takes an assertion out of `{edit.path}`."
        old_lines = {line.strip() for line in before.split("\n")}
        added = "\n".join(line for line in after.split("\n") if line.strip() not in old_lines)
        gained = set(_LITERAL.findall(added)) - set(_LITERAL.findall(before))
        # An input and its answer make two.
        copied = (name for name, values in tested.items() if len(gained & values) > 1)
        if _BRANCH.search(added) and (name := next(copied, None)):
            yield f"`{edit.path}` gains values from `{name}`, and may be right for those alone."


def _values(failure: Failure, texts: Mapping[str, str]) -> set[str]:
    lines, line = texts.get(failure.file or "", "").split("\n"), failure.line or 0
    near = lines[max(line - _TEST_REACH, 0) : line]
    return set(_LITERAL.findall("\n".join([*near, failure.name, failure.message])))
