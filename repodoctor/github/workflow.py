"""Talking to the Actions runner, which reads commands from a step's output and from files."""

import re
from collections.abc import Mapping
from pathlib import Path

# The runner obeys `::name` at the start of a line, and the older `##[name]` anywhere in one.
_COMMAND = re.compile(r"(?m)(?:^|\r)[^\S\r\n]*:(?=:)|##(?=\[)")
# How each format can spell a character in another way. Any other gets a space after it.
_SPELLINGS = {"json": "\\u{:04x}", "ctrf": "\\u{:04x}", "junit": "&#{};", "html": "&#{};"}
_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY = {**_DATA, ":": "%3A", ",": "%2C"}


def is_running(env: Mapping[str, str]) -> bool:
    return env.get("GITHUB_ACTIONS") == "true"


def inert(text: str, format: str = "text") -> str:
    """Break up whatever the runner would take for a command. JSON and XML keep their meaning."""
    spell = _SPELLINGS.get(format, "{:c} ").format
    return _COMMAND.sub(lambda match: match[0][:-1] + spell(ord(match[0][-1])), text)


def command(name: str, message: str, **properties: object) -> str:
    """One line that gives this command, and no other."""
    pairs = (f"{key}={_escape(value, _PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {','.join(pairs)}".rstrip() + f"::{_escape(message, _DATA)}"


def set_outputs(env: Mapping[str, str], outputs: Mapping[str, object]) -> None:
    """Each value must be of one line."""
    _append(env, "GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def add_summary(env: Mapping[str, str], markdown: str) -> bool:
    """Return whether there is a job summary to add to."""
    return _append(env, "GITHUB_STEP_SUMMARY", markdown + "\n")


def run_url(env: Mapping[str, str]) -> str | None:
    names = ("GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID")
    server, repository, run = (env.get(name) for name in names)
    return f"{server}/{repository}/actions/runs/{run}" if server and repository and run else None


def _escape(value: object, escapes: dict[str, str]) -> str:
    return inert(str(value).translate(str.maketrans(escapes)))


def _append(env: Mapping[str, str], variable: str, text: str) -> bool:
    if path := env.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
    return bool(path)
