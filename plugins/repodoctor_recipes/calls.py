"""Following a step into the Makefile, justfile or shell script that it calls."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from attrs import evolve

from repodoctor import Project
from repodoctor_recipes.make import just_steps, make_steps
from repodoctor_recipes.shell import Step, split_script

_SHELLS = frozenset({"sh", "bash"})
_TASK_RUNNERS = {"make": make_steps, "just": just_steps}
_MAX_DEPTH = 4
_MAX_STEPS = 500


def steps_behind(project: Project, step: Step) -> list[Step]:
    """The commands that a step has make, just or a shell start; empty for any other step."""
    program, *arguments = step.argv
    if read := _TASK_RUNNERS.get(program):
        folder = next((value for option, value in pairwise(arguments) if option == "-C"), ".")
        directory = posixpath.normpath(f"{step.directory}/{folder}")
        env = {name: text for name, _, text in (word.partition("=") for word in arguments) if text}
        steps = (inner for name in arguments for inner in read(project, name, directory))
        return [evolve(inner, env={**inner.env, **env}) for inner in steps]
    script = [word for word in arguments if word[:1] != "-"] if program in _SHELLS else [program]
    return script_steps(project, script[0], step.directory) if script else []


def follow(
    project: Project,
    steps: Iterable[Step],
    behind: Callable[[Project, Step], list[Step]] = steps_behind,
) -> Iterator[Step]:
    """The same steps, with each call replaced by the commands that are `behind` it."""
    pending = [(step, 0) for step in steps][::-1]
    for _ in range(_MAX_STEPS):
        if not pending:
            return
        step, depth = pending.pop()
        inner = behind(project, step) if depth < _MAX_DEPTH and step.words else []
        if not inner:
            yield step
        for other in reversed(inner):
            env, conditional = {**step.env, **other.env}, step.conditional or other.conditional
            pending.append((evolve(other, env=env, conditional=conditional), depth + 1))


def target_steps(project: Project, target: str, directory: str = ".") -> list[Step]:
    """What a target of the Makefile runs, or else of the justfile."""
    return make_steps(project, target, directory) or just_steps(project, target, directory)


def script_steps(project: Project, name: str, directory: str = ".") -> list[Step]:
    """What a shell script runs when it is started in `directory`; empty for any other file."""
    path = posixpath.normpath(posixpath.join(directory, name))
    if posixpath.splitext(path)[1] not in {"", ".sh"}:
        return []
    text = project.read_text(path)
    if not (path.endswith(".sh") or re.match(r"#!.*sh\b", text)):
        return []
    # Such scripts often put a variable for the environment's folder before each program.
    text = re.sub(r"\$\{\w*PREFIX\}(?=\w)", "", text)
    return split_script(text, directory=directory, origin=path)
