"""What a model can do. The docstrings and the argument names are what it reads."""

import re
from collections.abc import Callable

from repodoctor.ai.gate.judge import Gate
from repodoctor.ai.original import MAX_FILE_BYTES
from repodoctor.ai.patch import Edit, Patch, unified
from repodoctor.ai.trials import Trials
from repodoctor.errors import UsageError
from repodoctor.model.report import Report
from repodoctor.reports import agent
from repodoctor.reports.redaction import MASK

MAX_LINES = 400
MAX_MATCHES = 60
MAX_FILES_CHANGED = 50

# What a person who reads the patch would not see, and what no file can hold.
_HIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


class Tools:
    """Edits stay in memory. Files are read from the original, where no test can have put a link."""

    def __init__(self, trials: Trials, gate: Gate, redact: Callable[[str], str]) -> None:
        self.refused: list[str] = []
        self.runs: dict[tuple[str, str], Report] = {}
        """The latest run of each selection, of the files as they were given."""
        self._trials = trials
        self._original = trials.original
        self._gate = gate
        self._redact = redact
        self._edited: dict[str, str] = {}

    @property
    def all(self) -> list[Callable[..., str]]:
        reading = (self.list_files, self.search, self.read_file)
        return [*reading, self.edit_file, self.write_file, self.show_diff, self.run_tests]

    @property
    def patch(self) -> Patch:
        edits = (Edit(p, self._original.texts.get(p), t) for p, t in sorted(self._edited.items()))
        return tuple(edit for edit in edits if edit.after != edit.before)

    @property
    def _texts(self) -> dict[str, str]:
        return self._original.texts | self._edited

    def list_files(self, containing: str = "") -> str:
        """List the repository's files, or only those whose path contains some text."""
        paths = [path for path in self._texts if containing.strip("./") in path]
        return _capped(paths, MAX_LINES) or "No such file."

    def search(self, text: str) -> str:
        """Find the lines that contain some literal text, in any case, in all files."""
        wanted = text.lower()
        matches = [
            f"{path}:{number}: {line.strip()[:200]}"
            for path, content in self._texts.items()
            if wanted in content.lower()
            for number, line in enumerate(self._redact(content).split("\n"), 1)
            if wanted in line.lower()
        ]
        return _capped(matches, MAX_MATCHES) or "No match."

    def read_file(self, path: str, first_line: int = 1) -> str:
        """Read a file, a few hundred lines at a time. Paths are from the repository root."""
        lines = self._redact(self._text(self._original.locate(path))).split("\n")
        return _capped(lines[max(first_line, 1) - 1 :], MAX_LINES)

    def edit_file(self, path: str, old: str, new: str) -> str:
        """Replace the text `old`, which must occur exactly once in the file, with `new`."""

        def replace(path: str) -> str:
            text = self._text(path)
            if (count := text.count(_with_line_ends_of(text, old))) != 1:
                raise _Mismatch(f"`old` occurs {count} times in {path}, and must occur once")
            return text.replace(_with_line_ends_of(text, old), _with_line_ends_of(text, new))

        return self._change(path, new, replace)

    def write_file(self, path: str, content: str) -> str:
        """Create a file, or replace all of one."""
        return self._change(
            path, content, lambda p: _with_line_ends_of(self._texts.get(p, ""), content)
        )

    def show_diff(self) -> str:
        """Show all your changes so far."""
        return unified(self.patch) or "Nothing is changed."

    def run_tests(self, path: str = "", name: str = "") -> str:
        """Run all tests, or those in a file or folder, or those whose name contains some text."""
        with self._trials.of(self.patch) as trial:
            report = trial.run(trial.matching(path, name))
        if not self.patch:
            self.runs[path, name] = report
        return agent.render(report) + "".join(map(agent.in_full, report.failures[:1]))

    def _text(self, path: str) -> str:
        if path not in self._texts:
            raise _Mismatch(f"there is no file {path}")
        return self._texts[path]

    def _change(self, given: str, written: str, change: Callable[[str], str]) -> str:
        try:
            path = self._original.locate(given)
            edit = Edit(path, self._original.texts.get(path), change(path))
            self._check(edit, written)
        except _Mismatch:
            raise
        except UsageError as error:
            self.refused.append(str(error))
            raise
        self._trials.session.progress(f"Editing {path}")
        self._edited[path] = edit.after
        return "Done."

    def _check(self, edit: Edit, written: str) -> None:
        if edit.after.count(MASK) > (edit.before or "").count(MASK):
            raise _Mismatch(f"{MASK} stands for hidden text; use edit_file, and leave that alone")
        if _HIDDEN.search(written):
            raise _Mismatch("write control characters as escapes")
        if len(edit.after) > MAX_FILE_BYTES or len({*self._edited, edit.path}) > MAX_FILES_CHANGED:
            raise _Mismatch("the patch would be too large for a person to read")
        if any(
            p.startswith(f"{edit.path}/") or edit.path.startswith(f"{p}/") for p in self._edited
        ):
            raise _Mismatch(f"{edit.path} would be both a file and a folder")
        if edit.after != edit.before and (objection := self._gate.review.objection(edit)):
            raise UsageError(objection)


class _Mismatch(UsageError):
    """A slip, which is not worth a place in the report."""


def _with_line_ends_of(file: str, text: str) -> str:
    """A model is shown plain line ends."""
    is_windows = file.count("\r\n") * 2 > file.count("\n")
    return re.sub(r"\r?\n", "\r\n", text) if is_windows else text


def _capped(lines: list[str], limit: int) -> str:
    more = [f"… and {len(lines) - limit:,} more lines"] if len(lines) > limit else []
    return "\n".join([*lines[:limit], *more])
