"""Running an install or a build, and recording how it went."""

from repodoctor.execution.process import Outcome, Stop
from repodoctor.model.case import Failure, Scope
from repodoctor.model.report import StepReport
from repodoctor.model.suite import Command
from repodoctor.pipeline.bench import Bench
from repodoctor.text import headline, tail


def run_step(
    bench: Bench, command: Command, deadline: float, origin: str
) -> tuple[Failure | None, Stop | None]:
    """Run `command`. Return its failure if it fails, and why we stopped it if we did."""
    directory = command.directory or bench.directory
    bench.session.progress(f"Running {command}" + (f" in {directory}" if directory != "." else ""))
    outcome = bench.run(command, deadline)
    bench.session.steps.append(
        StepReport(
            command=str(command),
            directory=directory,
            origin=origin,
            outcome="ok" if outcome.ok else "failed",
            duration=outcome.duration,
        )
    )
    return None if outcome.ok else _failure(command, outcome), outcome.stopped


def _failure(command: Command, outcome: Outcome) -> Failure:
    text = tail(outcome.log)
    if outcome.stopped:
        message = f"It {outcome.stopped} after {outcome.duration:.0f} s"
        return Failure(scope=Scope.SETUP, name=str(command), message=message, output=text)
    message = headline(text) or f"It exited with status {outcome.exit_status}"
    return Failure(scope=Scope.SETUP, name=str(command), message=message, details=text)
