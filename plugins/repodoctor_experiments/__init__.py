"""The built-in experiments: another variable, service, runtime, dependency, place or date."""

from collections.abc import Iterator

from repodoctor import Conditions, Experiment, Failure, hookimpl


@hookimpl
def repodoctor_experiments(failure: Failure, conditions: Conditions) -> Iterator[Experiment]:
    from repodoctor_experiments import dependencies, place_and_time, runtimes, services, variables

    yield from variables.experiments(failure, conditions)
    yield from services.experiments(failure, conditions)
    yield from runtimes.experiments(failure, conditions)
    yield from dependencies.experiments(failure, conditions)
    yield from place_and_time.experiments(failure, conditions)
