"""Writing a report for people and for other programs."""

from repodoctor.hookspecs import hookimpl
from repodoctor.registry import Registry
from repodoctor.reports import json_report, markdown


@hookimpl
def repodoctor_register(registry: Registry) -> None:
    registry.add_format("markdown", markdown.render)
    registry.add_format("json", json_report.render)
