"""Where reports and progress go."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from repodoctor.doctor import Doctor
from repodoctor.errors import UsageError
from repodoctor.github import workflow
from repodoctor.model.case import Scope
from repodoctor.model.report import Report
from repodoctor.reports.redaction import Redactor
from repodoctor.reports.wording import verdict_line

_FORMAT_BY_SUFFIX = {".json": "json", ".xml": "junit", ".html": "html"}


def format_for(format: str | None, out: str | None) -> str:
    return format or _FORMAT_BY_SUFFIX.get(Path(out or "").suffix, "markdown")


class Destination:
    """Made before the work starts, so that a wrong `--format` or `--out` wastes no time."""

    def __init__(self, doctor: Doctor, format: str | None, out: str | None) -> None:
        self._doctor = doctor
        self._file = Path(out) if out not in (None, "-") else None
        self._for_terminal = format is None and sys.stdout.isatty()
        self._format = format_for(format, out)
        doctor.render(Report(), self._format)
        if self._file:
            require_writable(self._file)

    def write(self, report: Report) -> None:
        if self._for_terminal:
            from repodoctor.cli.terminal import show

            show(report)
        text = self._doctor.render(report, self._format)
        if self._file:
            self._write_file(self._file, text)
        elif not self._for_terminal:
            write_stdout(text, self._format)
        if not self._for_terminal:
            causes = [f.message for f in report.failures if f.scope == Scope.SETUP]
            print(verdict_line(report), *map(for_log, causes[:1]), file=sys.stderr)

    def _write_file(self, file: Path, text: str) -> None:
        try:
            file.write_text(text, encoding="utf-8")
        except OSError as error:
            write_stdout(text, self._format)
            raise UsageError(f"cannot write the report to {file}: {error.strerror}") from error


def write_stdout(text: str, format: str) -> None:
    sys.stdout.buffer.write(for_log(text, format).encode())
    sys.stdout.buffer.flush()


def for_log(text: str, format: str = "text") -> str:
    """In GitHub Actions, keep a repository's text from giving commands to the runner."""
    return workflow.inert(text, format) if workflow.is_running(os.environ) else text


def require_writable(file: Path) -> None:
    if problem := _why_unwritable(file):
        raise UsageError(f"cannot write the report to {file}: {problem}")


def _why_unwritable(file: Path) -> str | None:
    existed = os.path.lexists(file)
    try:
        # Opening a pipe would wait for its reader, and closing it would end the reader's input.
        if not file.is_fifo():
            file.open("a").close()
    except OSError as error:
        return error.strerror
    if not existed:
        file.unlink()
    return None


@contextmanager
def progress_display() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal, and plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield print_progress
        return

    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda text: status.update(Text(_one_line(text), overflow="ellipsis", no_wrap=True))


def print_progress(text: str) -> None:
    print(for_log(_one_line(text)), file=sys.stderr, flush=True)


def _one_line(text: str) -> str:
    return " ".join(Redactor(os.environ).text(text).split())
