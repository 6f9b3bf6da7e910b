"""Searching a text for many literals at once."""

import re
from collections.abc import Set

# Literals that start with the same one of these share a pass over the text.
_RARE = '\n"'


def signs_in(text: str, signs: Set[str]) -> set[str]:
    candidates = [sign for sign in signs if sign[0] not in _RARE]
    for first in filter(text.__contains__, _RARE):
        alike = sorted(sign for sign in signs if sign[0] == first)
        if alike and re.search("|".join(map(re.escape, alike)), text):
            candidates += alike
    return {sign for sign in candidates if sign in text}
