"""Finding results in text of unknown origin."""

from collections.abc import Iterable

from repodoctor.model.results import Output, Parser, Results


def recognize(output: Output, parsers: Iterable[Parser]) -> list[Results]:
    """Return the results of each runner whose output is in `output`."""
    text = output.log.read_text(errors="replace")
    offered = (parser for parser in parsers if any(sign in text for sign in parser.signs))
    return [results for parser in offered if (results := parser.parse(output))]
