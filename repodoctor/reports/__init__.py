"""Writing a report for people and for other programs."""

from repodoctor.hookspecs import hookimpl
from repodoctor.model.report import Report
from repodoctor.registry import Registry
from repodoctor.reports import json_report, markdown


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_format("markdown", markdown.render)
    registry.add_format("json", json_report.render)
    registry.add_format("agent", _agent)
    registry.add_format("junit", _junit)
    registry.add_format("ctrf", _ctrf)
    registry.add_format("html", _html)


def _agent(report: Report) -> str:
    from repodoctor.reports import agent

    return agent.render(report)


def _junit(report: Report) -> str:
    from repodoctor.reports import junit

    return junit.render(report)


def _ctrf(report: Report) -> str:
    from repodoctor.reports import ctrf

    return ctrf.render(report)


def _html(report: Report) -> str:
    from repodoctor.reports.html.report import render

    return render(report)
