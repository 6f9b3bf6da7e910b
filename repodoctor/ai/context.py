"""The little that a model is shown about one failure."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from attrs import evolve

from repodoctor.ai.gate.lexing import language
from repodoctor.ai.original import Original
from repodoctor.checkout.clone import resolve
from repodoctor.model.case import Failure
from repodoctor.reports import agent
from repodoctor.text import shorten

MAX_PART_LENGTH = 2500
MAX_EXCERPTS = 4
MAX_DIFFS = 10
_REACH = 12

_PLACE = re.compile(r"""([\w./-]+\.\w+)(?::|", line )(\d+)""")
_CALL = re.compile(r"\b([A-Za-z_]\w+)\(")
_DEFINITION = r"\b(?:def|fn|func(?: \([^)]*\))?|function|class|const) {0}\b|\b{0} ?[=:] ?(?:\(|f)"


def changes(original: Original, base: str | None) -> dict[str, str]:
    """The diff of each file since the base, or else since the last commit."""
    if not original.checkout.has_git:
        return {}
    git, root = original.git(), original.project.root
    since = resolve(git, root, base) if base else "HEAD"
    flags = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix", "--no-renames")
    parts = re.split(r"(?m)^diff --git .*\n", git.value(root, "diff", *flags, since, "--") or "")
    named = ((re.search(r"(?m)^--- .*\n\+\+\+ (.*?)\t?$", part), part) for part in parts)
    return {
        found[1]: part[found.start() :]
        for found, part in named
        if found and found[1] in original.texts
    }


def describe(
    failure: Failure,
    texts: Mapping[str, str],
    diffs: Mapping[str, str],
    redact: Callable[[str], str],
) -> str:
    """Files are redacted before they are cut: half a secret would no longer be recognised."""
    parts = [shorten(agent.in_full(evolve(failure, output="", rerun=None)), MAX_PART_LENGTH)]
    test = ""
    if failure.file in texts and failure.file:
        test = _excerpt(redact(texts[failure.file]), (failure.line or 1) - _REACH, _REACH + 4)
        parts.append(f"The test, in {failure.file}:\n{test}")
    places = dict.fromkeys([*_frames(failure, texts), *_definitions(test, failure, texts)])
    shown = list(places)[:MAX_EXCERPTS]
    parts += (
        f"Source, in {path}:\n{_excerpt(redact(texts[path]), line, 2 * _REACH)}"
        for path, line in shown
    )
    near = {failure.file, *(path for path, _ in shown)}
    nearest = sorted(diffs, key=lambda path: path not in near)[:MAX_DIFFS]
    if diff := "".join(redact(diffs[path]) for path in nearest):
        parts.append(f"What has changed:\n{diff[:MAX_PART_LENGTH]}")
    return "\n\n".join(parts)


def _frames(failure: Failure, texts: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    folder = PurePosixPath(failure.file or "").parent
    for printed, line in _PLACE.findall(f"{failure.message}\n{failure.details}"):
        for path in (str(PurePosixPath(printed)), str(folder / printed)):
            if path in texts and path != failure.file:
                yield path, int(line) - _REACH


def _definitions(
    test: str, failure: Failure, texts: Mapping[str, str]
) -> Iterator[tuple[str, int]]:
    """Of what the test calls, since a failed assertion has no frame in the source."""
    kind = language(failure.file or "")
    code = {path: text for path, text in texts.items() if kind and language(path) == kind}
    own_line = next((line for line in test.split("\n") if line.startswith(f"{failure.line}:")), "")
    for name in dict.fromkeys([*_CALL.findall(own_line), *reversed(_CALL.findall(test))]):
        pattern = re.compile(_DEFINITION.format(name))
        for path, text in code.items():
            if name in text and (found := pattern.search(text)):
                if not (path == failure.file and found[0] in test):
                    yield path, text.count("\n", 0, found.start()) + 1
                break


def _excerpt(text: str, first: int, count: int) -> str:
    numbered = list(enumerate(text.rstrip().split("\n"), 1))[max(first - 1, 0) :][: count + 1]
    return "\n".join(f"{number}: {line[:200]}" for number, line in numbered)[:MAX_PART_LENGTH]
