"""The command for a selection of a unittest suite."""

import re
from pathlib import Path

from repodoctor import Command, Selection, Suite
from repodoctor_python.launch import from_suite, invocation_of, launch

_REPORTER = "_repodoctor_unittest"
_SOURCE = Path(__file__).with_name("injected") / "reporter.py"


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    return launch(
        suite,
        selection,
        report_dir,
        files={f"{_REPORTER}.py": _SOURCE},
        shown=_typed(suite, selection),
        preload=[_REPORTER],
    )


def _typed(suite: Suite, selection: Selection) -> list[str]:
    invocation = invocation_of(suite)
    arguments = list(invocation.arguments)
    if invocation.target != ("-m", "unittest") and not invocation.is_django:
        return arguments  # Nobody can say what another runner makes of a filter.
    is_plain = arguments in ([], ["discover"])
    if selection.path and is_plain and selection.path.endswith(".py") and not invocation.is_django:
        arguments = [from_suite(suite, f"{suite.directory}/{selection.path}")]
    # Doctests cannot be loaded by name, and -k leaves them all in.
    if selection.tests and is_plain and not any(case.group for case in selection.tests):
        return [case.name for case in selection.tests]
    patterns = [f"*{_literal(case.name)}" for case in selection.tests]
    patterns += [f"*{_literal(selection.name)}*"] if selection.name else []
    return [*arguments, *(word for pattern in patterns for word in ("-k", pattern))]


def _literal(text: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", text)
