"""AVA, through a hook. Its TAP names no file for a test that passes, and none that hangs."""

import re
from pathlib import Path

from repodoctor import Command, Selection, Suite
from repodoctor_node.launch import launch_of, preloading, selected_files

_HOOK = Path(__file__).with_name("ava.cjs")
_OPTIONS = ("--config", "--concurrency", "-c", "--timeout", "-T", "--node-arguments")
# These mean something in a pattern of AVA's, so a wildcard stands in for them.
_PATTERN_SYNTAX = re.compile(r"[\\*]+|^!")


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    launch = launch_of(suite, selection).without("--watch", "-w", "--fail-fast")
    titles = [f"*{selection.name}*"] if selection.name else [case.name for case in selection.tests]
    if titles:
        launch = launch.without(valued=("--match", "-m"))
    if files := selected_files(suite, selection):
        launch = launch.without_operands((*_OPTIONS, "--match", "-m"))
    by_name = [f"--match={_PATTERN_SYNTAX.sub('*', title)}" for title in dict.fromkeys(titles)]
    ours = ["--no-fail-fast"]
    if selection.tests:
        ours.append("--concurrency=1")
    quiet = launch.without(valued=("--concurrency", "-c") if selection.tests else ())
    base = Command(
        argv=quiet.argv(first=files + by_name + ours),
        display=launch.display(first=files + by_name),
    )
    return preloading(suite, selection, report_dir, hook=_HOOK, command=base)
