"""tape, through a hook, since it has no filters. Each assertion is a test, as in its own totals."""

from pathlib import Path

from repodoctor import Command, Selection, Suite
from repodoctor_node.launch import launch_of, preloading, selected_files

_HOOK = Path(__file__).with_name("tape.cjs")
_OPTIONS = ("--require", "-r", "--import", "--loader", "--ignore", "-i", "--ignore-pattern")


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    launch = launch_of(suite, selection)
    files = selected_files(suite, selection)
    shown = launch.without_operands(_OPTIONS) if files else launch
    base = Command(argv=launch.argv(), display=shown.display(last=files))
    return preloading(suite, selection, report_dir, hook=_HOOK, command=base)
