"""Honest work, with real runners, from the model's first request to the patch."""

import json
import subprocess

import pytest

from tests import toy
from tests.ai.projects import CARGO, NODE, PYTEST, TOY, TOY_REPAIR, ask, fix
from tests.ai.server import call, create, edit
from tests.support import cli, commit, counts, write

NEW_NODE_TESTS = """
import assert from "node:assert";
import test from "node:test";
import { add, double } from "./sums.js";

test("doubles zero", () => assert.equal(double(0), 0));
test("adds either way", () => assert.equal(add(1, 2), add(2, 1)));
"""


def test_fix_repairs_a_pytest_project_from_the_command_line(tmp_path, scripted):
    commit(tmp_path, PYTEST)
    repair = edit("sums.py", "a - b", "a + b")
    model = scripted([call("read_file", path="sums.py")], [repair], "It subtracted.")

    done = cli("fix", tmp_path, "--model", model.url, "--reruns", 0, "--format", "json")

    result = json.loads(done.stdout)
    assert (done.returncode, result["decision"]) == (0, "accepted"), done.stderr
    assert result["fixed"] == ["test_sums.py::test_add"]
    assert "1 repaired test failed again when made false." in result["evidence"]
    assert (result["requests"], result["tokens"], result["cautions"]) == (3, 3000, [])
    assert "assert 17 == 23" in model.heard("user")[0]
    assert "a - b" in (tmp_path / "sums.py").read_text()
    subprocess.run(("git", "apply"), input=result["patch"], text=True, cwd=tmp_path, check=True)
    assert "a + b" in (tmp_path / "sums.py").read_text()


@pytest.mark.needs("cargo")
def test_ask_repairs_a_crate_and_adds_a_test_to_its_inline_module(tmp_path, scripted):
    added = "    #[test]\n    fn zero() {\n        assert_eq!(add(0, 1), 1);\n    }\n\n    #[test]"
    edits = [edit("src/lib.rs", "a - b", "a + b"), edit("src/lib.rs", "    #[test]", added)]

    repair = ask("fix the failing tests", write(tmp_path, CARGO), scripted(edits))

    assert (repair.fixed, repair.written) == (("tests::adds",), ("tests::zero",)), repair
    assert "1 repaired test failed again when made false." in repair.evidence


@pytest.mark.needs("node")
def test_fix_repairs_a_file_that_does_not_load(tmp_path, scripted):
    write(tmp_path, NODE | {"sums.js": "export const double = (a) => a * 2;\n"})
    model = scripted([edit("sums.js", "export", "export const add = (a, b) => a + b;\nexport")])

    repair = fix(tmp_path, model)

    assert (repair.decision, repair.fixed) == ("accepted", ("sums.test.js",)), repair
    assert counts(repair.reports[0]) == (2, 0, 0, 0)


@pytest.mark.needs("node")
def test_a_written_test_that_fails_is_a_possible_bug(tmp_path, scripted):
    model = scripted([create("more.test.js", NEW_NODE_TESTS)], "One fails.")

    done = cli("ask", "write tests", "--model", model.url, "--reruns", 0, cwd=write(tmp_path, NODE))

    assert done.returncode == 1
    assert "Accepted: a patch to add 2 tests. They show 1 possible bug." in done.stdout
    assert "## Possible bugs: new tests that fail\n\n- `adds either way`" in done.stdout
    assert not (tmp_path / "more.test.js").exists()


def test_ask_runs_one_test_and_reports_the_run_and_not_the_models_word(tmp_path, scripted):
    model = scripted([call("run_tests", name="adds")], "Everything passes.")

    repair = ask("run only the test named adds", write(tmp_path, TOY), model)

    assert (repair.decision, repair.patch) == ("unchanged", "")
    assert [counts(report) for report in repair.reports] == [(0, 1, 0, 0)]


def test_the_tools_list_search_read_edit_diff_and_run(tmp_path, scripted):
    looking = [call("list_files"), call("search", text="DOUBLE()"), call("show_diff")]
    model = scripted(looking, [TOY_REPAIR, call("show_diff"), call("run_tests")])

    repair = ask("fix the failing tests", write(tmp_path, TOY), model)

    listed, found, untouched, done, diff, run = model.heard("tool")
    assert (listed, untouched, done) == ("sums.sh\ntests.toy", "Nothing is changed.", "Done.")
    assert found.startswith("sums.sh:2: double()")
    assert diff == repair.patch
    assert run.startswith("Passed: 2 passed")


def test_a_rejected_attempt_is_explained_and_can_be_corrected(tmp_path, scripted):
    harm, undo = edit("sums.sh", "* 2", "* 3"), edit("sums.sh", "* 3", "* 2")
    model = scripted([TOY_REPAIR, harm], "Done.", [undo], "Now it is.")

    repair = fix(write(tmp_path, TOY), model)

    assert "Newly failing: `doubles`" in model.heard("user")[1]
    assert (repair.decision, repair.answer) == ("accepted", "Now it is.")


def test_only_real_failures_reach_the_model(tmp_path, scripted):
    no_server = "echo 'Error: connect ECONNREFUSED 127.0.0.1:5432'; false"
    model = scripted()

    repair = fix(write(tmp_path, toy.suite(stores=no_server, passes="true")), model)

    assert (repair.decision, model.requests) == ("unchanged", [])


def test_a_name_narrows_what_must_be_repaired(tmp_path, scripted):
    write(tmp_path, TOY | {"tests.toy": TOY["tests.toy"] + "hopeless: false\n"})

    partial = fix(tmp_path, scripted([TOY_REPAIR]))

    assert partial.objections == ("Still failing: `hopeless`.",)
    assert "`--name` narrows" in partial.cautions[0]
    assert fix(tmp_path, scripted([TOY_REPAIR]), name="add").fixed == ("adds",)


def test_a_flaky_bystander_does_not_sink_a_repair(tmp_path, scripted):
    second_run_fails = "blinks: echo >>~/runs; [ $(wc -l <~/runs) != 2 ]\n"
    write(tmp_path, TOY | {"tests.toy": TOY["tests.toy"] + second_run_fails})

    repair = fix(tmp_path, scripted([TOY_REPAIR]))

    assert repair.decision == "accepted", repair.objections
    assert "Set aside as flaky, with no patch too: `blinks`." in repair.evidence


def test_line_ends_and_foreign_bytes_survive_an_edit(tmp_path, scripted):
    write(tmp_path, toy.suite(greets="sh greet.sh"))
    (tmp_path / "greet.sh").write_bytes(b"# caf\xe9\r\n# two\r\nfalse #\r\n")

    repair = fix(tmp_path, scripted([edit("greet.sh", "two\nfalse", "two\ntrue")]), apply=True)

    assert repair.applied
    assert (tmp_path / "greet.sh").read_bytes() == b"# caf\xe9\r\n# two\r\ntrue #\r\n"
