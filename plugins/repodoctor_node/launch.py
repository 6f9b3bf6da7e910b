"""Starting a runner as the project's script does, with arguments of ours added."""

import json
import posixpath
import shlex
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from attrs import evolve, frozen

from repodoctor import Command, Selection, Suite
from repodoctor_node import EVENTS_FORMAT
from repodoctor_node.names import name_pattern
from repodoctor_node.programs import program, without_coverage_check
from repodoctor_recipes import Step

_EXECUTORS = {"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bunx"}
_ON_PATH = frozenset({"node", "sh", "bash", "make", "env", "timeout", *_EXECUTORS})
_WITH_NODE_OPTION = 'export NODE_OPTIONS="$NODE_OPTIONS $0"; exec "$@"'


@frozen(kw_only=True)
class Launch:
    """A script's step, which may hold globs and variables for a shell to expand."""

    step: Step
    start: int
    """Where the runner's own arguments begin among the step's words."""
    manager: str
    uses_pnp: bool = False
    major: int | None = None
    """The runner's major version, where the project declares it."""

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.step.argv[self.start :]

    @property
    def runner(self) -> str:
        return program(self.step.argv[self.start - 1])

    def without(self, *flags: str, valued: Collection[str] = ()) -> Launch:
        """Leave out these options. Those in `valued` take a value."""
        dropped: set[int] = set()
        for index, word in enumerate(self.arguments):
            if word.partition("=")[0] in (*flags, *valued):
                dropped |= {index, index + (word in valued)}
        return self._keeping(i for i in range(len(self.arguments)) if i not in dropped)

    def without_paths(self, flags: Collection[str], lists: Collection[str] = ()) -> Launch:
        """Leave out what chooses files. `flags` take no value, and `lists` take many."""
        kept = []
        option = ""
        for index, word in enumerate(self.arguments):
            if option or word.startswith("-"):
                kept.append(index)
            if word.startswith("-"):
                is_complete = word in flags or "=" in word or word.startswith("--no-")
                option = "" if is_complete else word
            elif option not in lists:
                option = ""
        return self._keeping(kept)

    def without_operands(self, valued: Collection[str]) -> Launch:
        """As `without_paths`, for a runner whose options take no value but those in `valued`."""
        return self.without_paths({*self.arguments} - {*valued})

    def for_some_tests(self) -> Launch:
        wrapper = without_coverage_check(self.step.words[: self.start - 1])
        words = wrapper + self.step.words[self.start - 1 :]
        return evolve(self, step=evolve(self.step, words=words), start=len(wrapper) + 1)

    def argv(self, first: Sequence[str] = (), last: Sequence[str] = ()) -> tuple[str, ...]:
        """With `first` before the runner's own arguments, and `last` after them."""
        argv = _argv(self.step, self.start, first, last)
        return ("yarn", "exec", *argv) if self.uses_pnp else argv

    def display(self, first: Sequence[str] = (), last: Sequence[str] = ()) -> str:
        words = self.step.words
        is_local = words[0] not in _ON_PATH and "/" not in words[0]
        executor = [_EXECUTORS[self.manager]] if is_local else []
        quoted = (*words[: self.start], *map(shlex.quote, first), *words[self.start :])
        return " ".join(
            (*_assignments(self.step.env.items()), *executor, *quoted, *map(shlex.quote, last))
        )

    def _keeping(self, indexes: Iterable[int]) -> Launch:
        own = self.step.words[self.start :]
        words = (*self.step.words[: self.start], *(own[index] for index in indexes))
        return evolve(self, step=evolve(self.step, words=words))


def launch_of(
    suite: Suite,
    selection: Selection,
    *,
    coverage: Collection[str] = (),
    thresholds: Collection[str] = (),
) -> Launch:
    """A part of the tests runs without the `coverage` flags and the valued `thresholds`."""
    launch: Launch = suite.data["launch"]
    if not is_filtered(selection):
        return launch
    return launch.for_some_tests().without(*coverage, valued=thresholds)


def is_filtered(selection: Selection) -> bool:
    return bool(selection.path or selection.name or selection.tests)


def command_of(step: Step) -> Command:
    """For a build."""
    return Command(
        argv=_argv(step, len(step.words), (), ()),
        env=literal_variables(step),
        directory=step.directory,
        display=" ".join((*_assignments(step.env.items()), step.text)),
    )


def reporting(
    suite: Suite,
    selection: Selection,
    report_dir: Path,
    *,
    scripts: Iterable[Path],
    command: Command,
) -> Command:
    """Complete a command whose reporter, among `scripts`, writes events with events.cjs."""
    tests = [
        {"file": _from_suite(suite, case.file), "name": case.name, "group": case.group}
        for case in selection.tests
    ]
    chosen = {
        "path": selection.path,
        "name": selection.name,
        "pattern": name_pattern(selection, None),
    }
    files = {path.name: path for path in (*scripts, Path(__file__).with_name("events.cjs"))}
    return evolve(
        command,
        format=EVENTS_FORMAT,
        report_files=(report_dir / "events.jsonl",),
        files={
            **files,
            "events.jsonl": "",
            "selection.json": json.dumps(chosen | {"tests": tests}),
        },
    )


def preloading(
    suite: Suite, selection: Selection, report_dir: Path, *, hook: Path, command: Command
) -> Command:
    """As `reporting`, for a hook that Node loads into every process of the command."""
    option = f"--require {json.dumps(str(report_dir / hook.name), ensure_ascii=False)}"
    argv = ("sh", "-c", _WITH_NODE_OPTION, option, *command.argv)
    command = evolve(command, argv=argv)
    return reporting(suite, selection, report_dir, scripts=[hook], command=command)


def selected_files(suite: Suite, selection: Selection) -> list[str]:
    """As arguments, which no runner can take for options."""
    files = [_from_suite(suite, case.file) for case in selection.tests if case.file]
    named = dict.fromkeys(filter(None, (selection.path, *files)))
    return [f"./{file}" if file.startswith("-") else file for file in named]


def literal_variables(step: Step) -> dict[str, str]:
    return {name: value for name, value in step.env.items() if not _expands(value)}


def _argv(step: Step, start: int, first: Sequence[str], last: Sequence[str]) -> tuple[str, ...]:
    """Only the script's own text is read by a shell. Our arguments are its parameters."""
    expanding = [(name, value) for name, value in step.env.items() if _expands(value)]
    if not expanding and not step.needs_shell:
        return (*step.argv[:start], *first, *step.argv[start:], *last)
    parameters = [f'"${{{number}}}"' for number in range(1, len(first) + len(last) + 1)]
    exports = [f"export {assignment};" for assignment in _assignments(expanding)]
    head, tail = parameters[: len(first)], parameters[len(first) :]
    script = " ".join((*exports, "exec", *step.words[:start], *head, *step.words[start:], *tail))
    return ("sh", "-c", script, "sh", *first, *last)


def _expands(value: str) -> bool:
    return "$" in value or "`" in value


def _assignments(variables: Iterable[tuple[str, str]]) -> list[str]:
    return [
        f'{name}="{value}"' if _expands(value) else f"{name}={shlex.quote(value)}"
        for name, value in variables
    ]


def _from_suite(suite: Suite, file: str | None) -> str:
    return (
        posixpath.relpath(f"/{file}", f"/{suite.directory}")
        if file and file[0] != "/"
        else file or ""
    )
