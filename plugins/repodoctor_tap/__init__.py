"""Runners that speak the Test Anything Protocol: AVA, node-tap and tape."""

from functools import partial
from importlib import import_module
from pathlib import Path

from repodoctor import (
    Command,
    Output,
    Parser,
    Project,
    Registry,
    Results,
    Selection,
    Suite,
    hookimpl,
)
from repodoctor_node import adopt, detect

FRAMEWORKS = ("ava", "tap", "tape")
"""Each has a module of its name."""
TAP_FORMAT = "node-tap"


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_parser(Parser(name=TAP_FORMAT, parse=partial(_parse_tap, registry)))


@hookimpl
def repodoctor_detect(project: Project) -> list[Suite]:
    return detect(project, *FRAMEWORKS)


@hookimpl
def repodoctor_adopt(project: Project, argv: tuple[str, ...]) -> Suite | None:
    return adopt(project, argv, *FRAMEWORKS)


@hookimpl
def repodoctor_command(suite: Suite, selection: Selection, report_dir: Path) -> Command | None:
    if suite.framework not in FRAMEWORKS:
        return None
    runner = import_module(f"{__name__}.{suite.framework}")
    command: Command = runner.command(suite, selection, report_dir)
    return command


def _parse_tap(registry: Registry, output: Output) -> Results | None:
    from repodoctor_tap.tap import selected

    return selected(registry.parsers["tap"].parse(output), output)
