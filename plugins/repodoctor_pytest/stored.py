"""Parsers for pytest results that something else produced."""

from repodoctor import Parser
from repodoctor_grammars.lazy import on_first_use

PARSERS = (
    Parser(
        name="pytest-console",
        parse=on_first_use("repodoctor_pytest.console"),
        signs=(
            "== ",
            " passed in ",
            " failed in ",
            " failed, ",
            " passed, ",
            " skipped in ",
            "%]\n",
            "loading conftest",
        ),
    ),
)
