"""Writing a report for people and for other programs."""

from repodoctor.hookspecs import hookimpl
from repodoctor.model.report import Report
from repodoctor.registry import Registry
from repodoctor.reports import json_report, markdown


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_format("markdown", markdown.render)
    registry.add_format("json", json_report.render)
    registry.add_format("junit", _junit)
    registry.add_format("ctrf", _ctrf)


def _junit(report: Report) -> str:
    from repodoctor.reports import junit

    return junit.render(report)


def _ctrf(report: Report) -> str:
    from repodoctor.reports import ctrf

    return ctrf.render(report)
