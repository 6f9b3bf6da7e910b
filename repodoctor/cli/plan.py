"""What `detect` prints."""

from collections.abc import Iterator, Sequence
from typing import Any

from repodoctor.model.install import Install
from repodoctor.model.suite import Command, Suite
from repodoctor.reports.redaction import Redactor

Plan = Sequence[tuple[Suite, list[Install], Command]]


def to_text(plan: Plan) -> str:
    paragraphs = []
    for suite, installs, command in plan:
        lines = [f"{suite.framework} in {suite.directory}"]
        for action, what, origin in _decisions(suite, installs, command):
            lines.append(f"  {action:9}  {what}" + (f"  ({origin})" if origin else ""))
        paragraphs.append("\n".join(lines))
    return Redactor().text("\n\n".join(paragraphs))


def to_data(plan: Plan) -> dict[str, Any]:
    redact = Redactor().text
    suites = [
        {
            "framework": suite.framework,
            "directory": suite.directory,
            "command": redact(str(command)),
            "plan": [
                {"action": action, "what": redact(what), "origin": origin}
                for action, what, origin in _decisions(suite, installs, command)
            ],
        }
        for suite, installs, command in plan
    ]
    return {"suites": suites}


def _decisions(
    suite: Suite, installs: Sequence[Install], command: Command
) -> Iterator[tuple[str, str, str]]:
    for install in installs:
        for toolchain in install.toolchains:
            versions = " or ".join(toolchain.versions) or "(any version)"
            yield "toolchain", f"{toolchain.runtime.name} {versions}", toolchain.origin
        for step in install.steps:
            yield "install", str(step.commands[0]), install.origin
    for build in suite.prepare:
        yield "build", str(build), suite.origin
    yield "test", str(command), suite.origin
    for skipped in suite.not_run:
        yield "not run", skipped, ""
