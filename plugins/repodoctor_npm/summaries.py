"""The failures and totals of runners that have no plugin: Jasmine, uvu and Bun's."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from repodoctor import Output, Results, Scope, Status
from repodoctor.text import tail
from repodoctor_node.console_failure import read_failure
from repodoctor_node.console_run import Run, results_of

_MAX_BYTES = 8 * 1024 * 1024


@frozen
class _Dialect:
    totals: str
    """With the groups `skipped`, and two of `passed`, `failed` and `total`."""
    failure: str
    """With the groups `name` and `error`."""
    total_has_skipped: bool = True


_DIALECTS = {
    "jasmine": _Dialect(
        r"^(?P<total>\d{1,7}) specs?, (?P<failed>\d{1,7}) failures?"
        r"(?:, (?P<skipped>\d{1,7}) pending specs?)?$",
        r"^\d+\) (?P<name>.+)\n  Message:\n(?P<error>(?:(?: .*)?\n)++)",
    ),
    "uvu": _Dialect(
        r"^  Total: +(?P<total>\d{1,7})\n  Passed: +(?P<passed>\d{1,7})\n"
        r"  Skipped: +(?P<skipped>\d{1,7})$",
        r'^   FAIL  (?P<name>.*")\n(?P<error>(?:(?:    .*)?\n)++)',
        total_has_skipped=False,
    ),
    "bun": _Dialect(
        r"^ *(?P<passed>\d{1,7}) pass\n(?: *\d+ (?:skip|todo|filtered out)\n)*"
        r" *(?P<failed>\d{1,7}) fail\n(?: .*\n){0,4}Ran (?P<total>\d{1,7}) tests? across",
        r"^ +\^\n(?P<error>(?:(?!\((?:pass|fail)\)| +\^$).*\n){1,200}+)"
        r"\(fail\) (?P<name>.+?)(?: \[[\d.]+m?s\])?$",
    ),
}


def parse(output: Output) -> Results | None:
    text = tail(output.log, _MAX_BYTES)
    found = (results_of(_runs(output, text, d), name) for name, d in _DIALECTS.items())
    return next(filter(None, found), None)


def _runs(output: Output, text: str, dialect: _Dialect) -> Iterator[Run]:
    start = 0
    for summary in re.finditer(dialect.totals, text, re.MULTILINE):
        run = Run(totals=_totals(summary, dialect))
        for found in re.finditer(dialect.failure, text[start : summary.start()], re.MULTILINE):
            error = textwrap.dedent(found["error"].replace("  Stack:\n", "")).strip()
            name = " ".join(found["name"].split()).strip('"').replace(' "', " > ")
            failure = read_failure(output, error, name=name, file=None, scope=Scope.TEST)
            run.add_failure(failure, failure.file)
        start = summary.end()
        yield run


def _totals(summary: re.Match[str], dialect: _Dialect) -> Counter[Status]:
    known = {key: int(text or 0) for key, text in summary.groupdict().items()}
    total = known.pop("total") + (0 if dialect.total_has_skipped else known["skipped"])
    rest = max(total - sum(known.values()), 0)
    return Counter({s: known.get(s, rest) for s in Status if s != Status.UNFINISHED})
