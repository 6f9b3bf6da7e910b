"""JUnit XML, within the schema that Jenkins's xUnit plugin enforces."""

import json
import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from repodoctor.model.case import Case, Scope, Status
from repodoctor.model.report import Report
from repodoctor.reports.entries import Group, diagnosis, groups, marks

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(report: Report) -> str:
    suites = [_suite(group) for group in groups(report)]
    root = Element("testsuites", name=report.source or "repodoctor", time=f"{report.duration:.3f}")
    for total in ("tests", "failures", "errors"):
        root.set(total, str(sum(int(suite.attrib[total]) for suite in suites)))
    root.extend(suites)
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _suite(group: Group) -> Element:
    cases = [_case(case, group) for case in group.tests]
    outcomes = Counter(child.tag for case in cases for child in case)
    suite = Element(
        "testsuite",
        name=group.name,
        tests=str(len(cases)),
        failures=str(outcomes["failure"]),
        errors=str(outcomes["error"]),
        skipped=str(outcomes["skipped"]),
        time=f"{group.suite.duration:.3f}",
    )
    # The schema allows no properties on a test, so those of the failures are here, in their order.
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="repodoctor.framework", value=group.suite.framework)
    for failure in filter(None, (case.failure for case in group.tests)):
        value = json.dumps(marks(failure))
        SubElement(properties, "property", name="repodoctor.failure", value=value)
    suite.extend(cases)
    return suite


def _case(case: Case, group: Group) -> Element:
    element = Element("testcase", name=case.name, classname=case.group or case.file or group.name)
    if case.duration is not None:
        element.set("time", f"{case.duration:.3f}")
    if case.status == Status.SKIPPED:
        SubElement(element, "skipped")
    if failure := case.failure:
        tag = "failure" if failure.scope == Scope.TEST else "error"
        outcome = SubElement(element, tag, message=failure.message, type=str(failure.kind))
        parts = (diagnosis(failure), failure.message, failure.details)
        outcome.text = "\n\n".join(filter(None, parts))
        if failure.output:
            SubElement(element, "system-out").text = failure.output
    return element
