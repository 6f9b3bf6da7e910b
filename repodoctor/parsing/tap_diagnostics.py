"""The YAML block under a failed TAP test, as node:test, node-tap, tape and AVA write it."""

import re
import textwrap

from attrs import evolve

from repodoctor.model.case import Failure
from repodoctor.model.results import Output
from repodoctor.parsing.traces import failure_of

_KEY = re.compile(r"^([A-Za-z_][\w -]*):(?=\s|$)", re.M)
_PLACE = re.compile(r"(?<![^\s(])(?:file://)?([^\s():]{1,400}):(\d{1,9})(?::\d+)?\)?$", re.M)
_DEPENDENCY = re.compile(r"node_modules|^internal/|^node:")
_ERROR = re.compile(r"^\w*Error\b.*", re.M)
_BARE_FRAME = re.compile(r"^(?!at |\s)(?=.{1,1000}:\d+:\d+\)?$)", re.M)
_CAUSES = ("code", "errno", "syscall", "signal", "cause")


def fields_of(block: str) -> dict[str, str]:
    """Each key is read alone, since runners print values that are not valid YAML."""
    parts = _KEY.split(textwrap.dedent(block))[1:]
    return {key: _text(value) for key, value in zip(parts[::2], parts[1::2], strict=True)}


def _text(value: str) -> str:
    if value.lstrip(" ").startswith(("'", '"', "|", ">")):
        import yaml

        try:
            return str(yaml.load(f"value:{value}", yaml.BaseLoader)["value"]).strip()
        except yaml.YAMLError, RecursionError:
            pass
    return textwrap.dedent(value).strip()


def failure_from(
    output: Output, description: str, fields: dict[str, str], file: str | None
) -> Failure:
    """`file` is the test's, where the enclosing subtest names it."""
    if fields.get("error", "").startswith("name: "):
        fields = fields | {"error": ""} | fields_of(fields["error"])  # Vitest nests the error.
    trace = fields.get("stack") or fields.get("at", "")
    trace = _BARE_FRAME.sub("at ", trace)
    declared, line = _declared_place(fields)
    failure = failure_of(
        output,
        message=_message(description, fields),
        trace="\n".join([trace, *(f"{key}: {fields[key]}" for key in _CAUSES if key in fields)]),
        kind=_kind(fields),
        file=file or declared,
    )
    expected, actual = _compared(fields)
    is_same_file = declared and failure.file and output.relative(declared) == failure.file
    line = failure.line or (line if is_same_file else None)
    return evolve(failure, line=line, expected=expected, actual=actual)


def with_crash(failure: Failure, printed: str) -> Failure:
    """For a process that died, TAP has only the exit status. The error is in what it printed."""
    errors = list(_ERROR.finditer(printed))
    if not errors:
        return evolve(failure, output=printed)
    return evolve(failure, message=errors[-1][0], details=printed[errors[-1].start() :].strip())


def _message(description: str, fields: dict[str, str]) -> str:
    parts = map(fields.get, ("error", "message", "values", "details"))
    message = "\n".join(filter(None, parts)) or description
    return f"{message}\n{fields['diff']}" if "diff" in fields else message


def _kind(fields: dict[str, str]) -> str:
    if re.search(r"(?i)error thrown|rejected promise", fields.get("message", "")):
        return ""  # AVA calls these assertions too.
    if kind := fields.get("name") or (
        re.search("Error", fields.get("type", "")) and fields["type"]
    ):
        return kind
    # tape and node-tap name the comparison, and not the error.
    is_assertion = fields.get("operator", "error") != "error" or fields.keys() & {"compare", "diff"}
    return "AssertionError" if is_assertion else ""


def _compared(fields: dict[str, str]) -> tuple[str | None, str | None]:
    for expected, actual in (("expected", "actual"), ("wanted", "found")):
        if expected in fields and actual in fields:
            return fields[expected], fields[actual]
    if ava := re.search(r"expected\):': \|-\n +- (.*)\n +\+ (.*)$", fields.get("details", "")):
        return ava[2], ava[1]
    changed = re.findall(r"^([-+])(?![-+]{2} )(.*)", fields.get("diff", ""), re.M)
    if [sign for sign, _ in changed] == ["-", "+"] and "\n " not in fields["diff"]:
        return changed[0][1], changed[1][1]
    return None, None


def _declared_place(fields: dict[str, str]) -> tuple[str | None, int | None]:
    at = fields_of(fields["at"]) if "at" in fields else {}
    line = at.get("lineNumber") or at.get("line", "")
    if (file := at.get("fileName") or at.get("file")) and line.isdecimal():
        return file, int(line[:9])
    for key in ("location", "at", "stack"):
        places = [p for p in _PLACE.findall(fields.get(key, "")) if not _DEPENDENCY.search(p[0])]
        if places:
            # The test calls the code that raised, so its frame is the outermost of the project's.
            return places[-1][0], int(places[-1][1])
    return None, None
