"""Reading the console output of a `cargo test` that something else ran."""

import posixpath
import re

from repodoctor import Case, Failure, Output, Results, Scope, Status
from repodoctor.text import lines
from repodoctor_cargo.cases import Context, cases_of, errors_of
from repodoctor_cargo.errors import build_errors, is_build_failure
from repodoctor_cargo.panics import Locate, is_library
from repodoctor_cargo.section import Section
from repodoctor_cargo.transcript import Transcript
from repodoctor_rust import FRAMEWORK

_PASSED = re.compile(r"test ([^ ]++) \.\.\. ok")


def read_console(output: Output) -> Results | None:
    transcript = Transcript()
    for number, line in enumerate(lines(output.log)):
        reader = transcript.reader
        # Nearly all of a long log is such lines.
        if reader and not reader.blocks and (passed := _PASSED.fullmatch(line)):
            reader.section.passed.append(passed[1])
        else:
            transcript.feed(line, number)
    transcript.close(may_be_cut=True)

    def locate(path: str) -> str | None:
        return None if is_library(path) else output.relative(path.replace("\\", "/"))

    cases: list[Case] = []
    blocks = transcript.errors
    errors = build_errors(blocks, locate) if any(map(is_build_failure, blocks)) else []
    for section in transcript.sections:
        context = _context(section, locate)
        cases += cases_of(section, context)
        errors += errors_of(section, context)
    if not (transcript.sections or errors):
        return None
    has_failure = errors or any(case.status == Status.FAILED for case in cases)
    is_cut = transcript.has_failed_target and not has_failure
    if is_cut:
        message = "Cargo says that a test target failed, but the log does not show how"
        errors.append(Failure(scope=Scope.RUN, name="cargo test", message=message))
    return Results(
        cases=tuple(cases),
        errors=tuple(errors),
        finished=not is_cut and all(section.finished for section in transcript.sections),
        framework=FRAMEWORK,
        spans=tuple(transcript.spans),
    )


def _context(section: Section, locate: Locate) -> Context:
    source = locate(section.source) if section.source else None
    name = posixpath.basename(section.origin.replace("\\", "/")).rsplit("-", 1)[0]
    return Context(
        label=source or name or "cargo test",
        locate=locate,
        file_of=lambda module: source if module in {"", "test", "tests"} else None,
        group=name,
    )
