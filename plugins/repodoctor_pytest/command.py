"""The command for a selection of a pytest suite."""

import posixpath
import re
from pathlib import Path

from attrs import evolve

from repodoctor import Case, Command, Selection, Suite
from repodoctor_python.launch import from_suite, invocation_of, launch

_PLUGIN = "_repodoctor_pytest"
_SOURCE = Path(__file__).with_name("injected") / "reporter.py"
_KEYWORD = re.compile(r"[\w:+.\[\]\\/-]+")


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    if selection.path and posixpath.basename(selection.path) == "conftest.py":
        # It holds no tests, and is loaded for those of its folder.
        selection = evolve(selection, path=posixpath.dirname(selection.path) or None)
    return launch(
        suite,
        selection,
        report_dir,
        files={f"{_PLUGIN}.py": _SOURCE, "nothing.py": ""},
        arguments=("-p", _PLUGIN, "--continue-on-collection-errors", "--maxfail=0"),
        shown=_typed(suite, selection),
        collect=_to_collect(suite, selection),
    )


def _to_collect(suite: Suite, selection: Selection) -> list[str] | None:
    """What replaces the project's own paths, or None to keep them."""
    if selection.tests:
        files = dict.fromkeys(case.file or "" for case in selection.tests)
        return [from_suite(suite, file) for file in files] if all(files) else None
    # Each command of a chain keeps to its own tests, or they would be counted twice.
    return (
        [selection.path] if selection.path and not invocation_of(suite).is_one_of_several else None
    )


def _typed(suite: Suite, selection: Selection) -> list[str]:
    invocation = invocation_of(suite)
    places = [_node_id(suite, case) for case in selection.tests]
    if selection.path:
        places.append(from_suite(suite, f"{suite.directory}/{selection.path}"))
    words = [word for word in invocation.arguments if not (places and word in invocation.places)]
    if (places or selection.name) and suite.data["has_coverage_threshold"]:
        words.append("--cov-fail-under=0")
    if selection.name:
        # -k reads an expression, and matches each part of a node's id by itself.
        parts = _KEYWORD.findall(selection.name.replace("::", " ").rpartition(".py ")[2])
        words += ["-k", " and ".join(part for part in parts if part not in {"and", "or", "not"})]
    return [*words, *places]


def _node_id(suite: Suite, case: Case) -> str:
    """Ids start at pytest's root folder, and arguments at the current one."""
    _, separator, rest = case.name.partition("::")
    return from_suite(suite, case.file) + separator + rest if case.file else case.name
