"""Turning what a test binary reported into cases and errors."""

import re
from collections.abc import Callable, Iterator

from attrs import evolve, frozen

from repodoctor import Case, Failure, Scope, Status
from repodoctor_cargo.panics import Locate, read_failure
from repodoctor_cargo.section import Section
from repodoctor_cargo.targets import DOCTEST

# What the runtime and the loader say as a process dies. The rest is the tests' own output.
_LAST_WORDS = re.compile(
    r"(?m)^.{0,500}(?:has overflowed its stack|fatal runtime error|memory allocation of \d+ bytes"
    r"|error while loading shared libraries|non-unwinding panic|while panicking).{0,500}"
)


@frozen(kw_only=True)
class Context:
    """What is known of the target that a section came from."""

    label: str
    locate: Locate
    file_of: Callable[[str], str | None]
    """The file of a test, by its name. That of the empty name is the target's root."""
    group: str = ""


def cases_of(section: Section, context: Context) -> list[Case]:
    group, file_of = context.group, context.file_of
    cases = [
        Case(name=name, status=status, file=file_of(name), group=group)
        for status, names in ((Status.PASSED, section.passed), (Status.SKIPPED, section.skipped))
        for name in names
    ]
    for name, captured in section.failed.items():
        file = file_of(name)
        failure = read_failure(name, captured, file, context.locate)
        # A doctest panics in generated code, whose lines are not those of its file.
        if (doctest := DOCTEST.fullmatch(name)) and not failure.message.startswith("error"):
            failure = evolve(failure, file=file, line=int(doctest["line"]))
        cases.append(Case(name=name, status=Status.FAILED, file=file, group=group, failure=failure))
    crash = crash_of(section, context) if section.running else None
    cases += (
        Case(
            name=name,
            status=Status.UNFINISHED,
            file=file_of(name),
            group=group,
            failure=crash and evolve(crash, file=None),
        )
        for name in section.running
    )
    if section.order:
        cases.sort(key=lambda case: section.order[case.name])
    return cases


def errors_of(section: Section, context: Context) -> Iterator[Failure]:
    """A bad end that no test accounts for."""
    if section.ending and not section.running and not (section.failed and section.finished):
        crash = crash_of(section, context)
        yield evolve(crash, scope=Scope.FILE if crash.file else Scope.RUN)


def crash_of(section: Section, context: Context) -> Failure:
    stray = str(section.stray).strip()
    ending = f"The test process ended with {section.ending}" if section.ending else ""
    failure = Failure(
        scope=Scope.RUN,
        name=context.label,
        file=context.file_of(""),
        message=": ".join(filter(None, (ending, *_LAST_WORDS.findall(stray)[:2]))),
        output=stray or "It printed nothing.",
    )
    if " panicked at " not in stray:
        return failure
    panic = read_failure("main", stray, failure.file, context.locate)
    message = ": ".join(filter(None, (ending, panic.message)))
    return evolve(panic, scope=Scope.RUN, name=context.label, message=message)
