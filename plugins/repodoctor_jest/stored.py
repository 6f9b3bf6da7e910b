"""Parsers for jest results that something else produced."""

from repodoctor import Parser

PARSERS: tuple[Parser, ...] = ()
