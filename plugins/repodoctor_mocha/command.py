"""Mocha's command line."""

from pathlib import Path

from repodoctor import Command, Selection, Suite
from repodoctor_node.launch import is_filtered, launch_of, reporting, selected_files
from repodoctor_node.names import name_pattern

_SCRIPTS = [Path(__file__).with_name(name) for name in ("loader.cjs", "hook.cjs", "listener.cjs")]
_FLAGS = (
    *("--recursive", "--exit", "--check-leaks", "--bail", "-b", "--color", "--colors", "-c"),
    *("--parallel", "-p", "--full-trace", "--forbid-only", "--sort", "-S", "--inline-diffs"),
    *("--trace-deprecation", "--throw-deprecation", "--trace-warnings", "--expose-gc", "--delay"),
)
_PARALLEL_SINCE = 8


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    """The hook applies the selection, so the project's own arguments stay as they are."""
    launch = launch_of(suite, selection).without("--watch", "-w")
    # One word, since a project's .mocharc may take any other word for a file of tests.
    ours = [f"--require={report_dir / 'loader.cjs'}"]
    if is_filtered(selection) and (launch.major or _PARALLEL_SINCE) >= _PARALLEL_SINCE:
        launch = launch.without("--parallel", "-p")
        ours.append("--no-parallel")
    # istanbul takes every option before `--` for its own.
    is_shielded = "istanbul" not in launch.step.text or "--" in launch.arguments
    separator = [] if is_shielded else ["--"]

    shown, narrowing = launch, []
    if selection.path:
        shown, narrowing = launch.without_paths(_FLAGS), selected_files(suite, selection)
    if pattern := name_pattern(selection):
        shown = shown.without(valued=("--grep", "-g", "--fgrep", "-f"))
        narrowing += ["--grep", pattern]
    base = Command(
        argv=launch.argv(last=separator + ours),
        display=shown.display(last=narrowing and separator + narrowing),
    )
    return reporting(suite, selection, report_dir, scripts=_SCRIPTS, command=base)
