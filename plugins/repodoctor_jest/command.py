"""Jest's command line."""

from pathlib import Path

from repodoctor import Command, Selection, Suite
from repodoctor_node.launch import is_filtered, launch_of, reporting, selected_files
from repodoctor_node.names import escape, name_pattern

_SCRIPTS = [Path(__file__).with_name(name) for name in ("reporter.cjs", "sequencer.cjs")]
_FLAGS = (
    *("--coverage", "--ci", "--verbose", "--silent", "--runInBand", "-i", "--forceExit"),
    *("--detectOpenHandles", "--passWithNoTests", "--colors", "--logHeapUsage", "--expand"),
)
_LISTS = (
    *("--projects", "--selectProjects", "--ignoreProjects", "--roots", "--reporters"),
    *("--setupFiles", "--setupFilesAfterEnv", "--testMatch", "--testPathIgnorePatterns"),
)
_COVERAGE = ("--coverage", "--collectCoverage")
_SEQUENCER_SINCE = 25
_MAX_PATTERN_LENGTH = 30_000


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    launch = launch_of(suite, selection, coverage=_COVERAGE, thresholds=("--coverageThreshold",))
    launch = launch.without("--watch", "--watchAll")
    files = selected_files(suite, selection)
    paths = ["--runTestsByPath", *files] if selection.tests else list(map(escape, files))
    options = ["--coverage=false"] if is_filtered(selection) else []
    by_name = []
    if pattern := name_pattern(selection):
        launch = launch.without(valued=("-t", "--testNamePattern"))
        by_name = ["-t", pattern]
    shown = launch.without_paths(_FLAGS, _LISTS) if files else launch
    display = shown.display(first=paths, last=options + by_name)

    if files and (launch.major or 0) >= _SEQUENCER_SINCE:
        launch, paths = launch.without(valued=("--testSequencer",)), []
        options.append(f"--testSequencer={report_dir / 'sequencer.cjs'}")
    else:
        launch = shown
    if selection.tests:
        launch = launch.without("--runInBand", "-i", valued=("--maxWorkers", "-w"))
        options.append("--runInBand")
    # In a rerun the reporter skips tests too, so a pattern that is too long can go.
    if len(pattern or "") <= _MAX_PATTERN_LENGTH:
        options += by_name
    options += ["--bail=0", "--reporters=default", f"--reporters={report_dir / 'reporter.cjs'}"]
    argv = launch.without("--bail", "-b").argv(first=paths, last=options)
    base = Command(argv=argv, display=display)
    return reporting(suite, selection, report_dir, scripts=_SCRIPTS, command=base)
