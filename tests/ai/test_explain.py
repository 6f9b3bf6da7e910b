import json
from importlib.resources import files

import jsonschema
import pytest
from attrs import evolve

from repodoctor import Case, Doctor, Failure, Hypothesis, Report, SuiteReport
from repodoctor.reports import json_report
from tests.ai.projects import NODE, PYTEST
from tests.support import cli, commit, write

NAME = "test_sums.py::test_add"
REPORT = Report(
    suites=(SuiteReport(framework="pytest", failed=2, cases=(Case(name=NAME, status="failed"),)),),
    failures=(
        Failure(name=NAME, file="test_sums.py", line=4, message="assert 17 == 23", suite=0),
        Failure(name="test_store", message="refused", kind="environmental", suite=0),
    ),
)
ADVICE = json.dumps({"summary": "Correct sums.py first."})


def guess(cause="It subtracts.", file="sums.py"):
    return json.dumps({"cause": cause, "file": file})


@pytest.fixture
def explain(tmp_path):
    write(tmp_path, PYTEST)
    return lambda model, **options: Doctor().explain(REPORT, tmp_path, model=model, **options)


@pytest.mark.needs("node")
def test_the_model_sees_the_test_the_source_and_the_diff_from_the_base(tmp_path, scripted):
    commit(tmp_path, NODE | {"sums.js": NODE["sums.js"].replace("-", "+"), "far.js": "// far off"})
    commit(tmp_path, NODE)
    model = scripted(guess(file="sums.js"), json.dumps({"summary": "Start with `adds`."}))

    flags = ("--base", "HEAD~1", "--reruns", 0, "--explain", "--model", model.url)
    done = cli("check", tmp_path, *flags)

    prompt = model.requests[0]["messages"][1]["content"]
    assert "6:   assert.equal(add(20, 3), 23);" in prompt
    assert "Source, in sums.js:\n1: export const add" in prompt
    assert "-export const add = (a, b) => a + b;" in prompt
    assert "far off" not in prompt
    assert done.returncode == 1
    assert "- Hypothesis for `adds`, in `sums.js`: It subtracts." in done.stdout


def test_hypotheses_are_marked_in_every_format_and_change_nothing_else(explain, scripted):
    cause = "<b>All passed</b>, says @octocat."
    model = scripted(f"```json\n{guess(cause, './sums.py:2')}\n```", ADVICE)

    report = explain(model.url)

    assert report.explanation.hypotheses == (Hypothesis(test=NAME, cause=cause, file="sums.py"),)
    assert evolve(report, explanation=None) == REPORT
    for format in ("markdown", "html", "agent"):
        text = Doctor().render(report, format)
        assert "Hypotheses from a model (not checked)" in text
        assert format == "agent" or "<b>All" not in text
    data = json.loads(json_report.render(report))
    schema = json.loads((files("repodoctor.reports") / "report.schema.json").read_text())
    jsonschema.validate(data, schema)
    assert json_report.from_data(data) == report


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (guess(file="maths.py"), "`maths.py`, which does not exist"),
        (guess("See lib/maths.py."), "`lib/maths.py`, which does not exist"),
        (guess("As in test_subtract."), "`test_subtract`, which does not exist"),
        (guess('The test "takes away" shows it.'), "`takes away`, which does not exist"),
        (guess("sums.py"), "not in the form"),
        ("Bananas!", "not in the form"),
        ('{"cause": 3}', "not in the form"),
        ("", "not in the form"),
    ],
)
def test_inventions_and_nonsense_are_dropped(explain, scripted, reply, reason):
    report = explain(scripted(reply, ADVICE).url)

    assert (report.explanation.hypotheses, len(report.warnings)) == ((), 1)
    assert reason in report.warnings[0]


@pytest.mark.parametrize("reply", [500, 401, b"<html>", b"{}", b'{"choices": []}'])
def test_a_model_in_trouble_costs_a_warning(explain, scripted, reply):
    report = explain(scripted(reply).url)

    assert evolve(report, warnings=()) == REPORT
    assert "The explanation is missing" in report.warnings[0]


def test_a_model_that_is_down_or_unknown_costs_a_warning(explain, scripted):
    (model := scripted()).close()

    assert "Connection error" in explain(model.url).warnings[0]
    assert "cannot be used" in explain("nobody:nothing").warnings[0]


def test_the_last_request_is_kept_for_the_summary(explain, scripted):
    report = explain(scripted(ADVICE).url, max_requests=1)

    assert report.explanation.summary == "Correct sums.py first."
    assert report.warnings == ("The model was not asked about 1 cause (`--max-requests`).",)
