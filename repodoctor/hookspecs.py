"""The hooks that a plugin may implement. Each may leave out arguments that it does not need.

A plugin describes, and the core acts: no hook starts a process, prints or changes the project.
To stop with a message for the user, raise `SetupError`. Any other exception becomes a warning in
the report, and counts as None.
"""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from repodoctor.model.case import Failure
from repodoctor.model.diagnosis import Context, Diagnosis
from repodoctor.model.experiment import Conditions, Experiment
from repodoctor.model.install import Install
from repodoctor.model.project import Project
from repodoctor.model.results import Output, Results
from repodoctor.model.service import Service
from repodoctor.model.suite import Command, Selection, Suite
from repodoctor.registry import Registry

hookimpl = pluggy.HookimplMarker("repodoctor")
hookspec = pluggy.HookspecMarker("repodoctor")


@hookspec
def repodoctor_register(registry: Registry) -> None:
    """Add parsers, rules, report formats, sandboxes and servers. Called once for a `Doctor`."""


@hookspec
def repodoctor_detect(project: Project) -> Iterable[Suite] | None:
    """Return the suites anywhere under `project.root`, or None if there are none of yours.

    This is called before any of the repository's code runs, and only reads files. Put what your
    later hooks need in the suite.
    """


@hookspec(firstresult=True)
def repodoctor_adopt(project: Project, argv: tuple[str, ...]) -> Suite | None:
    """Return a suite for the user's own test command, or None unless it starts your runner.

    A command that nobody adopts runs as it is, and its results are read from its output.
    """


@hookspec
def repodoctor_install(project: Project, suite: Suite) -> Install | None:
    """Return the plan that installs what `suite` needs, or None if it is not of your ecosystem.

    `run` installs nothing, and does not call this.
    """


@hookspec
def repodoctor_services(project: Project) -> Iterable[Service] | None:
    """Return the services that the repository declares, or None.

    Those that a registered `Server` provides are started, and the report names the rest.
    """


@hookspec(firstresult=True)
def repodoctor_command(
    project: Project, suite: Suite, selection: Selection, report_dir: Path
) -> Command | None:
    """Return the command that runs `selection` of `suite`, or None for another plugin's suite.

    The command may write to `report_dir`. This is also called for each failed test, to show how
    to rerun it, so keep it quick.
    """


@hookspec(firstresult=True)
def repodoctor_parse(output: Output) -> Results | None:
    """Return the results in `output`, or None for the parser that the command's `format` names."""


@hookspec(firstresult=True)
def repodoctor_classify(failure: Failure, context: Context) -> Diagnosis | None:
    """Say whose fault `failure` is, or return None to pass it on. The rule table answers last."""


@hookspec
def repodoctor_experiments(failure: Failure, conditions: Conditions) -> Iterable[Experiment] | None:
    """Return changes under which `failure` might pass, or None. It is already classified.

    The core runs them within the budget, with a control, and records what it sees.
    """
