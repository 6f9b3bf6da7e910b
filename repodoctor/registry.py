"""The named parts that plugins add."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

from repodoctor.model.report import Report
from repodoctor.model.results import Parser
from repodoctor.model.rule import Rule
from repodoctor.model.sandbox import Sandbox
from repodoctor.model.service import Server


class Registry:
    """Passed to `repodoctor_register`. The first part of a name wins, and yours come first."""

    def __init__(self) -> None:
        self.parsers: dict[str, Parser] = {}
        self.formats: dict[str, Callable[[Report], str]] = {}
        self.sandboxes: dict[str, Sandbox] = {}
        self.servers: dict[str, Server] = {}
        self._rule_tables: list[Iterable[Rule]] = []

    def add_parser(self, parser: Parser) -> None:
        """Make a parser available as `Command.format`."""
        self.parsers.setdefault(parser.name, parser)

    def add_format(self, name: str, render: Callable[[Report], str]) -> None:
        """Make a way to write reports available as `--format`."""
        self.formats.setdefault(name, render)

    def add_sandbox(self, sandbox: Sandbox) -> None:
        """Make a back end available as `--sandbox`. `auto` tries them in this order."""
        self.sandboxes.setdefault(sandbox.name, sandbox)

    def add_server(self, server: Server) -> None:
        """Make a kind of service available to repositories that declare it, and as `--service`."""
        self.servers.setdefault(server.name, server)

    def add_rules(self, rules: Iterable[Rule]) -> None:
        """Extend the rule table. `rules` is not iterated until a test has failed."""
        self._rule_tables.append(rules)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(chain.from_iterable(self._rule_tables))
