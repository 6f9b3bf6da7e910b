"""Expected and actual values, with what differs marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from repodoctor.reports.html.markup import Markup, tag

_CONTEXT_LINES = 3
# Matching takes quadratic time, so values longer than this are shown unmatched.
_MAX_PIECES = 400


def diff(expected: str, actual: str) -> Markup:
    legend = tag("div.key", tag("del", "− expected"), " ", tag("ins", "+ actual"))
    return tag("pre.diff", legend, _lines(expected.split("\n"), actual.split("\n")))


def _lines(old: list[str], new: list[str]) -> Iterator[Markup]:
    for change, before, after in _compare(old, new):
        if change == "equal":
            if len(before) > 2 * _CONTEXT_LINES + 1:
                before[_CONTEXT_LINES:-_CONTEXT_LINES] = ["…"]
            yield from (tag("div", "  ", line) for line in before)
        elif len(before) == len(after) == 1:
            yield from _words(before[0], after[0])
        else:
            yield from (tag("del", "− ", line) for line in before)
            yield from (tag("ins", "+ ", line) for line in after)


def _words(old: str, new: str) -> Iterator[Markup]:
    changes = _compare(*(re.findall(r"\w+|\W", line) for line in (old, new)))
    for side, name, sign in ((1, "del", "− "), (2, "ins", "+ ")):
        parts = ((change[0], "".join(change[side])) for change in changes)
        yield tag(name, sign, (t if how == "equal" else t and tag("mark", t) for how, t in parts))


def _compare(old: list[str], new: list[str]) -> list[tuple[str, list[str], list[str]]]:
    # Two values can differ and print alike.
    if old == new or max(len(old), len(new)) > _MAX_PIECES:
        return [("replace", old, new)]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(change, old[a:b], new[c:d]) for change, a, b, c, d in steps]
