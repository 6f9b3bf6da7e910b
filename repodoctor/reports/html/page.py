"""The parts that the pages of a report and of a batch share."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from importlib.resources import files

from repodoctor.reports.html.markup import Content, Markup, tag

MAX_TIMES = 12

type Outcomes = Mapping[tuple[str, str], int]
"""A count for each tone and label. A tone is a class that sets a colour."""


def document(title: str, *body: Content) -> str:
    style, script = (
        Markup((files(__package__) / name).read_text(encoding="utf-8"))
        for name in ("page.css", "page.js")
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · repodoctor"),
        tag("style", style),
        tag("script", script),
    )
    return f"<!doctype html>\n{tag('html', head, tag('body', body), lang='en')}\n"


def header(tone: str, subject: Content, verdict: str, outcomes: Outcomes) -> Markup:
    word, _, rest = verdict.partition(":")
    return tag(
        "header",
        tag("p.subject", tag("b", "repodoctor"), " ", subject),
        tag(f"h1.{tone}", word),
        tag("p.verdict", rest.strip()),
        bar(outcomes),
        tag("ul.legend", (tag(f"li.{tone}", label) for tone, label, _ in _shares(outcomes))),
    )


def bar(outcomes: Outcomes) -> Markup | None:
    parts = [
        tag(f"span.{tone}", title=label, style=f"flex-grow:{count}")
        for tone, label, count in _shares(outcomes)
    ]
    return tag("span.bar", parts, aria_hidden="true") if parts else None


def _shares(outcomes: Outcomes) -> list[tuple[str, str, int]]:
    return [(tone, f"{n:,} {label}", n) for (tone, label), n in outcomes.items() if n]


def section(title: str, *content: Content) -> Markup:
    return tag("section", tag("h2", title), content)


def filter_bar(tones: Mapping[str, str]) -> Markup:
    """Narrows every list of `fold`s on the page to some words, and to one of these tones."""
    options = (tag("option", label, value=tone) for tone, label in {"": "All", **tones}.items())
    return tag(
        "search",
        tag(
            "input", type="search", placeholder="Filter by name, file or error", aria_label="Filter"
        ),
        tag("select", options, aria_label="Outcome"),
        tag("output"),
    )


def listing(folds: Iterable[Markup], noun: str) -> Markup:
    """The script shows a long one a part at a time."""
    return tag("div.list", folds, data_noun=noun)


def fold(
    tone: str, title: Content, note: Content, aside: Content, *body: Content, is_open: bool = False
) -> Markup:
    line = tag("summary", tag("b", title), " ", tag("small", aside), " ", tag("span", note))
    return tag(f"details.{tone}", line, tag("div", body), open=is_open)


def facts(known: Mapping[str, Content]) -> Markup:
    return tag("dl", ((tag("dt", name), tag("dd", fact)) for name, fact in known.items() if fact))


def times(rows: Iterable[tuple[Content, float]]) -> Markup:
    """A chart of the longest durations."""
    longest = sorted(rows, key=lambda row: -row[1])[:MAX_TIMES]
    scale = max((seconds for _, seconds in longest), default=0) or 1
    cells = (
        (
            tag("th", label, scope="row"),
            tag("td", f"{seconds:,.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"),
            tag("td", tag("div", style=f"width:{seconds / scale:.1%}")),
        )
        for label, seconds in longest
    )
    return tag("table.times", (tag("tr", row) for row in cells))
