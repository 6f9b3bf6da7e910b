"""The jobs of Travis CI, GitLab CI and CircleCI: their commands and variables, and no more."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from repodoctor import Project, SetupError
from repodoctor_recipes.shell import split_script
from repodoctor_recipes.tables import table, texts_of
from repodoctor_recipes.workflows import Job

_PHASES = ("before_install", "install", "before_script", "script")

_Declared = Iterator[tuple[str, list[str], dict[str, str]]]
"""Each job's name, scripts and variables."""


def other_ci_jobs(project: Project) -> list[Job]:
    """Those with "test" in their names come first."""
    readers = {".gitlab-ci.yml": _gitlab, ".circleci/config.yml": _circle, ".travis.yml": _travis}
    jobs = []
    for path, read in readers.items():
        with suppress(SetupError):
            for name, scripts, env in read(project.read_yaml(path)):
                origin = f"{path}: {name}"
                if steps := tuple(split_script("\n".join(scripts), origin=origin, env=env)):
                    jobs.append(Job(origin=origin, steps=steps, env=env))
    return sorted(jobs, key=lambda job: "test" not in job.origin)


def _travis(config: dict[str, Any]) -> _Declared:
    env = config.get("env")
    # Each row of a list is a job of its own, and the last mostly has the newest versions.
    rows = [*_texts(table(env).get("global")), *_texts(env)[-1:]]
    exports = [f"export {row}" for row in rows]
    yield "script", exports + _texts([config.get(phase) for phase in _PHASES]), {}


def _gitlab(config: dict[str, Any]) -> _Declared:
    for name in config:
        if "script" in (own := table(config, name)) and not name.startswith("."):
            parents = (table(config, key) for key in ("default", *_texts(own.get("extends")), name))
            job = config | {key: value for parent in parents for key, value in parent.items()}
            env = texts_of(table(config, "variables") | table(job, "variables"))
            yield name, _texts([job.get("before_script"), job["script"]]), env


def _circle(config: dict[str, Any]) -> _Declared:
    for name in table(config, "jobs"):
        job = table(config, "jobs", name)
        runs = [table(step).get("run") for step in job.get("steps", ())]
        scripts = _texts([table(run).get("command", run) for run in runs])
        yield name, scripts, texts_of(table(job, "environment"))


def _texts(value: Any, depth: int = 3) -> list[str]:
    if isinstance(value, list) and depth:
        return [text for item in value[:50] for text in _texts(item, depth - 1)]
    return [value] if isinstance(value, str) else []
