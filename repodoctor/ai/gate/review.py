"""What can be said against a patch without running it."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from attrs import evolve

from repodoctor.ai.gate import embedded, tampering
from repodoctor.ai.gate.lexing import language
from repodoctor.ai.gate.roles import Role, Roles
from repodoctor.ai.patch import Edit, Patch
from repodoctor.model.report import Report

_TEST_FUNCTION = re.compile(r"\b(?:test_\w+|Test[A-Z_]\w*)")
_DEFINES = re.compile(r"(?m)^\s*(?:(?:async )?def test|func Test|#\[test\]|(?:it|test)[.(])")


class Review:
    def __init__(self, texts: Mapping[str, str], baseline: Report) -> None:
        self.roles = Roles(texts, baseline)
        files = (PurePosixPath(path) for path in texts if language(path) == "rust")
        self._rust_modules = {f.parent.name if f.stem == "mod" else f.stem for f in files}
        names = "\n".join(f"{c.file} {c.name}" for suite in baseline.suites for c in suite.cases)
        self._test_names = set(_TEST_FUNCTION.findall(names))

    def objection(self, edit: Edit) -> str | None:
        role = self.roles.of(edit.path)
        if role == Role.SETTINGS:
            return f"`{edit.path}` is {role}, which must stay as they are."
        if role == Role.TEST:
            is_new = edit.before is None
            return None if is_new else f"`{edit.path}` is {role}. New tests go in new files."
        if not embedded.are_intact(edit.path, edit.before or "", edit.after):
            return f"The tests inside `{edit.path}` must stay as they are."
        if hidden := embedded.dropped_modules(edit) & self._rust_modules:
            return f"`{edit.path}` must keep `mod {min(hidden)};` as it is: tests may be behind it."
        if signs := tampering.additions(_without_tests(edit), self._test_names):
            return f"`{edit.path}` gains `{signs[0]}`, with which code can notice or steer a test."
        return None

    def source_of(self, patch: Patch) -> Patch:
        """The patch without any test that it adds."""
        edits = (_without_tests(e) for e in patch if self.roles.of(e.path) == Role.SOURCE)
        return tuple(edit for edit in edits if edit.after != edit.before)

    def tests_of(self, patch: Patch) -> Patch:
        """The files that the patch adds for tests."""
        return tuple(edit for edit in patch if self.roles.of(edit.path) == Role.TEST)

    def test_files_of(self, patch: Patch) -> list[str]:
        """The new files that define tests, as against helpers and data."""
        return [
            e.path for e in self.tests_of(patch) if language(e.path) and _DEFINES.search(e.after)
        ]


def _without_tests(edit: Edit) -> Edit:
    kept = embedded.without_new_tests(edit.path, edit.before or "", edit.after)
    if kept != edit.after and kept.split() == (edit.before or "").split():
        kept = edit.before or ""
    return evolve(edit, after=kept)
