"""Reading the events that our reporters write.

Each line of events.jsonl has a `type`. A `test` is known by its `file`, `name` and `group`, and
its last event stands: with a null `status` if it only holds other tests. An `error` lies outside
any test. Either `isVague` if it only says that a file passed or failed, and then gives way to
whatever else is known of that file. `begin` and `end` enclose the run.
"""

import re
from collections.abc import Callable
from typing import Any

from repodoctor import Case, Failure, Output, Results, Scope, Status
from repodoctor.text import json_lines, strip_ansi, tail
from repodoctor_node.launch import is_filtered
from repodoctor_node.stack import line_in

_NOT_FOUND = 127
_NO_FILES = re.compile(
    r"(?im)^(?:Error: )?No (?:valid )?test(?:s| files?| file\(s\))? found"
    r"|^\W*Couldn.t find any (?:files to test|matching tests)"
)

Event = dict[str, Any]


def parse(output: Output) -> Results | None:
    tests: dict[tuple[str, str, str], Event] = {}
    others: dict[str, list[Event]] = {"error": [], "warning": [], "begin": [], "end": []}
    for event in (event for file in output.files for event in json_lines(file)):
        if isinstance(event, str):
            continue  # A kill cut this line short.
        if event["type"] != "test":
            others[event["type"]].append(event)
            continue
        key = (event.get("file", ""), event["name"], event["group"])
        tests[key] = event

    known = {e.get("file") for e in (*tests.values(), *others["error"]) if not e.get("isVague")}
    leaves = [
        event
        for event in tests.values()
        if event["status"] and not (event.get("isVague") and event["file"] in known)
    ]
    errors = tuple(_error(event, output) for event in _telling(others["error"], leaves))
    if not leaves and not errors and (output.exit_status != 0 or not others["begin"]):
        return without_tests(output)
    is_selected = _selector(output)
    cases = (_case(event, output) for event in leaves)
    warnings = [strip_ansi(event["text"]) for event in others["warning"]]
    if unreached := sum(event.get("unreached", 0) for event in others["end"]):
        warnings.append(f"{unreached} tests were not reached, because their runner stopped early.")
    return Results(
        cases=tuple(filter(is_selected, cases)),
        errors=errors,
        finished=bool(others["end"]) and not unreached,
        warnings=tuple(warnings),
    )


def _telling(errors: list[Event], tests: list[Event]) -> list[Event]:
    """A vague error stands only where nothing else says why its file failed."""
    explained = {error.get("file") for error in errors if not error.get("isVague")}
    explained |= {test.get("file") for test in tests if test["status"] == Status.UNFINISHED}
    return [error for error in errors if not (error.get("isVague") and error["file"] in explained)]


def without_tests(output: Output) -> Results | None:
    """None leaves it to the core to quote what the runner printed."""
    text = tail(output.log)
    if output.exit_status == _NOT_FOUND and output.suite:
        manager = output.suite.data["launch"].manager
        error = Failure(
            scope=Scope.SETUP,
            name=str(output.command),
            message=text.strip().rpartition("\n")[2],
            hint=f"Install the project's dependencies: `{manager} install`.",
        )
        return Results(errors=(error,))
    if output.exit_status is not None and _NO_FILES.search(text):
        warning = f"`{output.command}` found no test files."
        return Results(warnings=() if is_filtered(output.selection) else (warning,))
    return None


def _selector(output: Output) -> Callable[[Case], bool]:
    """Runners report the tests that a filter left out as skipped."""
    if tests := {(case.file, case.name, case.group) for case in output.selection.tests}:
        return lambda case: (case.file, case.name, case.group) in tests or _ran_besides(case)
    name = (output.selection.name or "").replace(" > ", " ")
    return lambda case: case.status != Status.SKIPPED or name in case.name.replace(" > ", " ")


def _ran_besides(case: Case) -> bool:
    return case.status in (Status.PASSED, Status.FAILED)


def _case(event: Event, output: Output) -> Case:
    status = Status(event["status"])
    milliseconds = event.get("milliseconds")
    return Case(
        name=event["name"],
        status=status,
        file=output.relative(event["file"]) if event.get("file") else None,
        group=event["group"],
        duration=None if milliseconds is None else milliseconds / 1000,
        failure=_failure(event) if status == Status.FAILED else None,
    )


def _error(event: Event, output: Output) -> Failure:
    file = output.relative(event["file"]) if event.get("file") else None
    scope = event.get("scope") or (Scope.FILE if file else Scope.RUN)
    return _failure(event, scope=scope, name=event.get("name") or file or "", file=file)


def _failure(event: Event, **known: Any) -> Failure:
    texts: Event = {key: strip_ansi(text) for key, text in event.get("failure", {}).items()}
    line = line_in(texts.get("details", ""), event.get("file"))
    return Failure(line=line, **texts, **known)
