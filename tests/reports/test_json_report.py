import json
from importlib.resources import files

import jsonschema
import pytest

from repodoctor import Category, UsageError
from repodoctor.reports.json_report import from_data, render
from tests import toy
from tests.support import commit, write

SCHEMA = json.loads((files("repodoctor.reports") / "report.schema.json").read_text())


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("app")
    commit(root, {"fetch.sh": "true", **toy.suite(a="true", b="true", gone="true")})
    write(root, toy.suite(a="true", b="false", c="(exit 77)", d="exit 3"))
    return json.loads(render(toy.check(root, base="HEAD", reruns=1)))


def test_a_report_has_exactly_the_schemas_keys(data):
    jsonschema.validate(data, SCHEMA)
    assert data.keys() == SCHEMA["properties"].keys()
    for name in ("suite", "failure", "step"):
        assert data[f"{name}s"][0].keys() == SCHEMA["$defs"][name]["properties"].keys()
    assert SCHEMA["$defs"]["failure"]["properties"]["category"]["enum"] == [*Category, None]


def test_the_counts_are_of_tests_and_errors_apart(data):
    assert [data[key] for key in ("passed", "failed", "skipped", "total", "errors")] == [
        1,
        1,
        1,
        3,
        1,
    ]


def test_a_report_reads_back_whole(data):
    assert json.loads(render(from_data(data))) == data


def test_another_version_or_half_a_report_is_refused(data):
    with pytest.raises(UsageError, match="version 1, not 2"):
        from_data(data | {"schema_version": 2})
    with pytest.raises(UsageError, match="not a whole"):
        from_data({"schema_version": 1})
