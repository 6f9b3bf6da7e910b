"""The command line of Node's test runner."""

from pathlib import Path

from repodoctor import Case, Command, Selection, Suite
from repodoctor_node.launch import Launch, launch_of, preloading, selected_files
from repodoctor_node.names import SEPARATOR, escape, has_plain_titles

_HOOK = Path(__file__).with_name("hook.cjs")
_NODE_OPTIONS = (
    *("--import", "--require", "-r", "--loader", "--experimental-loader", "--conditions", "-C"),
    *("--env-file", "--test-reporter", "--test-reporter-destination", "--test-concurrency"),
    *("--test-timeout", "--test-skip-pattern", "--test-global-setup", "--tsconfig"),
)
_BORP_OPTIONS = (
    *("--concurrency", "-c", "--timeout", "-t", "--reporter", "-r", "--ignore", "-i"),
    *("--coverage-exclude", "-X", "--post-compile", "-P"),
)
_COVERAGE = ("--experimental-test-coverage", "--coverage", "--check-coverage")
_THRESHOLDS = tuple(
    prefix + unit
    for prefix in ("--test-coverage-", "--")
    for unit in ("lines", "branches", "functions", "statements")
)


def command(suite: Suite, selection: Selection, report_dir: Path) -> Command:
    """The hook applies the selection, so the project's own arguments stay as they are."""
    launch = launch_of(suite, selection, coverage=_COVERAGE, thresholds=_THRESHOLDS)
    launch = launch.without("--watch")
    base = Command(argv=launch.argv(), display=_display(launch, suite, selection))
    return preloading(suite, selection, report_dir, hook=_HOOK, command=base)


def _display(launch: Launch, suite: Suite, selection: Selection) -> str:
    is_borp = launch.runner == "borp"
    if files := selected_files(suite, selection):
        launch = launch.without(valued=("--pattern", "-p") if is_borp else ())
        launch = launch.without_operands(_BORP_OPTIONS if is_borp else _NODE_OPTIONS)
    patterns = [escape(selection.name)] if selection.name else map(_pattern, selection.tests)
    by_name = [] if is_borp else [f"--test-name-pattern={each}" for each in dict.fromkeys(patterns)]
    return launch.display(first=by_name, last=files)


def _pattern(case: Case) -> str:
    """Node matches one title, and reaches a subtest only through the test that holds it."""
    titles = case.name.split(SEPARATOR)
    title = escape(titles[0] if "subtest" in case.group else titles[-1])
    return f"^{title}$" if has_plain_titles(case) else title
