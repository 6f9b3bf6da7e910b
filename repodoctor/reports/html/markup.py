"""Building HTML so that a string is text unless it came from `tag`."""

import re
from collections.abc import Iterable
from html import escape


class Markup(str):
    __slots__ = ()


type Content = str | Iterable[Content] | None


def tag(selector: str, *children: Content, **attributes: object) -> Markup:
    """An element, named as in CSS: `li.item.failed`. An attribute that is False is left out."""
    name, *classes = selector.split(".")
    start = f'{name} class="{escape(" ".join(classes))}"' if classes else name
    for key, value in attributes.items():
        if value is not False:
            start += f' {key.replace("_", "-")}="{"" if value is True else escape(str(value))}"'
    end = "" if name in ("input", "meta") else f"</{name}>"
    return Markup(f"<{start}>{_html(children)}{end}")


def prose(text: str) -> list[str]:
    """A sentence in which backticks mark code."""
    parts = re.split(r"`([^`\n]+)`", text)
    return [tag("code", part) if index % 2 else part for index, part in enumerate(parts)]


def _html(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(content, quote=False)
    return "".join(map(_html, content or ()))
