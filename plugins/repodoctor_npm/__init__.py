"""Test scripts whose runner has no plugin. Their results are recognised in what they print."""

from pathlib import Path

from repodoctor import Command, Project, Selection, Suite, hookimpl
from repodoctor_node import detect

FRAMEWORK = "npm"


@hookimpl
def repodoctor_detect(project: Project) -> list[Suite]:
    return detect(project, FRAMEWORK)


@hookimpl
def repodoctor_command(suite: Suite, selection: Selection, report_dir: Path) -> Command | None:
    if suite.framework != FRAMEWORK:
        return None
    launch = suite.data["launch"]
    return Command(argv=launch.argv(), display=launch.display(), runs_more=True)
