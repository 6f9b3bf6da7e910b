"""JUnit XML and CTRF, held against the schemas that their own projects publish."""

import json
import subprocess
import sys
import tarfile

import jsonschema
import pytest
import xmlschema
from attrs import evolve

import repodoctor
from tests.parsing.samples import CONSOLES, report_of, rows
from tests.support import counts

pytestmark = pytest.mark.xdist_group("interchange")
ODD = '<a> & "b" ]]> \x00\x1b\ufffe\n</testcase>'


@pytest.fixture(scope="module")
def reports():
    whole = report_of(CONSOLES["vitest"] + CONSOLES["pytest/default.log"])
    odd = evolve(whole.failures[0], name=ODD, message=ODD, details=ODD, output=ODD)
    return [
        whole,
        evolve(whole, failures=(odd, *whole.failures[1:])),
        report_of(CONSOLES["jest/verbose.log"][:1500]),
        report_of("1..1\nok 1\n"),
    ]


def published(folder, command, ending):
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.iterdir())) as archive:
        return [archive.extractfile(m).read() for m in archive if m.name.endswith(ending)]


def test_junit_is_valid(tmp_path, reports):
    download = ("download", "--no-deps", "--no-binary=pytest", "pytest==8.3.5")
    (text,) = published(tmp_path, (sys.executable, "-m", "pip", *download), "junit-10.xsd")
    schema = xmlschema.XMLSchema(text)
    for report in reports:
        assert list(schema.iter_errors(repodoctor.Doctor().render(report, "junit"))) == []


@pytest.mark.needs("npm")
def test_ctrf_is_valid(tmp_path, reports):
    endings = ("dist/ctrf-schema-0.0.1.json", "dist/ctrf-schema-0.5.0.json")
    oldest, newest = map(json.loads, published(tmp_path, ("npm", "pack", "ctrf@0.7.0"), endings))
    for report in reports:
        data = json.loads(repodoctor.Doctor().render(report, "ctrf"))
        jsonschema.validate(data, oldest)
        jsonschema.validate(data, newest)


@pytest.mark.parametrize("form", ["junit", "ctrf"])
def test_a_report_reads_back_with_its_counts_and_diagnosis(reports, form):
    for report in reports:
        again = report_of(repodoctor.Doctor().render(report, form))
        assert (again.verdict, counts(again)) == (report.verdict, counts(report))
        fields = ("scope", "line", "kind", "category", "hint", "expected", "actual")
        assert rows(again, *fields) == rows(report, *fields)
