"""The folder of finished reports, which is all that a batch needs to resume."""

import os
from pathlib import Path

from repodoctor.batch.targets import Target
from repodoctor.errors import UsageError
from repodoctor.model.report import Report
from repodoctor.reports import json_report


class ReportFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        try:
            self._path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder {path}: {error.strerror}") from error
        if not os.access(path, os.W_OK):
            raise UsageError(f"cannot write reports to {path}")

    def load(self, target: Target) -> Report | None:
        """None if there is no whole report."""
        try:
            return json_report.read(self._path / target.file_name)
        except UsageError:
            return None

    def save(self, target: Target, report: Report) -> None:
        """A reader sees the whole file or none, even if we are killed here."""
        partial = self._path / f".{target.file_name}.partial"
        partial.write_text(json_report.render(report), encoding="utf-8")
        partial.replace(self._path / target.file_name)
