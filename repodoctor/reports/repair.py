"""Writing up the outcome of `fix` or `ask`."""

import json
from collections.abc import Iterable, Iterator

import attrs

from repodoctor.model.repair import Decision, Repair
from repodoctor.model.report import Report
from repodoctor.reports import agent, json_report, wording
from repodoctor.reports.escaping import block, code, prose
from repodoctor.reports.markdown import bullets
from repodoctor.reports.redaction import Redactor

MAX_LISTED = 30


def title(repair: Repair) -> str:
    """In our own words alone, since it is also a commit's subject."""
    parts = [f"fix {wording.plural(len(repair.fixed), 'test failure')}"] * bool(repair.fixed)
    parts += [f"add {wording.plural(len(repair.written), 'test')}"] * bool(repair.written)
    return " and ".join(parts).capitalize()


def decision_line(repair: Repair) -> str:
    if repair.decision == Decision.ACCEPTED:
        bugs = len(repair.possible_bugs)
        found = f" They show {wording.plural(bugs, 'possible bug')}." if bugs else ""
        return f"Accepted: a patch to {title(repair).lower()}.{found}"
    if repair.decision == Decision.REJECTED:
        return "Rejected: there is no patch."
    if not any(report.total or report.suites for report in repair.reports):
        return "Nothing was changed, and no tests were run."
    if not repair.requests:
        return "Nothing was changed: there is no real failure to fix."
    return "Nothing was changed."


def markdown(repair: Repair) -> str:
    sections = [
        "# repodoctor repair",
        f"**{decision_line(repair)}**",
        *_delivery(repair),
        *_findings(repair),
        *_section("Patch", repair.patch and block(Redactor().text(repair.patch), language="diff")),
        *_model(repair),
    ]
    return "\n\n".join(sections) + "\n"


def for_pull_request(repair: Repair) -> str:
    opening = "A model wrote this patch, and repodoctor ran it. Read it before you merge it."
    return "\n\n".join([opening, *_findings(repair), *_model(repair)]) + "\n"


def to_json(repair: Repair) -> str:
    data = attrs.asdict(attrs.evolve(repair, reports=()))
    data["reports"] = [*map(json_report.to_data, repair.reports)]
    return json.dumps({"schema_version": json_report.SCHEMA_VERSION, **data}, indent=2) + "\n"


def _delivery(repair: Repair) -> Iterator[str]:
    if repair.applied:
        yield "The patch was applied to the working copy."
    if repair.pull_request:
        yield f"Draft pull request: {code(repair.pull_request)}"
    if repair.undelivered:
        yield f"**Not delivered:** {prose(repair.undelivered)}"


def _findings(repair: Repair) -> Iterator[str]:
    bugs = (
        f"{code(failure.name)}: {code(failure.message.strip().partition(chr(10))[0], 300)}"
        for failure in repair.possible_bugs
    )
    yield from _section("Why", _bullets(map(prose, repair.objections)))
    yield from _section("Edits that were refused", _bullets(map(prose, repair.refused)))
    yield from _section("Look closely", _bullets(map(prose, repair.cautions)))
    yield from _section("Fixed", _bullets(map(code, repair.fixed)))
    yield from _section("New tests", _bullets(map(code, repair.written)))
    yield from _section("Possible bugs: new tests that fail", _bullets(bugs))
    yield from _section("Evidence", _bullets(map(prose, repair.evidence)))
    heading = "Tests, with the patch" if repair.patch else "Tests"
    yield from _section(heading, "\n\n".join(map(_run, repair.reports)))
    yield from _section("Warnings", _bullets(map(prose, repair.warnings)))


def _run(report: Report) -> str:
    commands = ", ".join(code(suite.command) for suite in report.suites if suite.command)
    at = f" at {code(report.commit[:10])}" if report.commit else ""
    where = f"{commands}{at}, sandbox: {prose(report.sandbox)}\n\n" if commands else ""
    return where + block(agent.render(report))


def _model(repair: Repair) -> Iterator[str]:
    yield from _section("The model's account (not checked)", repair.answer and block(repair.answer))
    if repair.requests:
        used = f"{wording.plural(repair.requests, 'request')}, {repair.tokens:,} tokens"
        yield f"Model: {code(repair.model)}, {used}."


def _section(heading: str, body: str) -> list[str]:
    return [f"## {heading}", body] if body else []


def _bullets(items: Iterable[str]) -> str:
    return bullets([*items], MAX_LISTED)
