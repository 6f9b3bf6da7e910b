import pytest

from repodoctor import Scope, Status, run_tests
from repodoctor.testing import rerun
from tests.parsing.samples import report_of, rows
from tests.plugins.node.projects import project
from tests.plugins.python.environments import paste, statuses
from tests.support import counts, failure, write

pytestmark = pytest.mark.needs("node", "npm")

PRELUDE = "import { after, before, describe, it, test } from 'node:test';"
TRAPS = {
    "syntax": "test('never', () => {",
    "import": "import 'absent';",
    "killed": "process.kill(process.pid, 'SIGKILL');",
    "plain": "// A file with no tests passes as one.",
    "hooks": """
        describe('before', () => {
          before(() => { throw new Error('no set-up'); });
          it('blocked', () => {});
        });
        describe('after', () => {
          after(() => { throw new Error('no tear-down'); });
          it('passes', () => {});
        });""",
    "kinds": """
        test('has a cause', () => { throw new Error('outer', { cause: new Error('deep') }); });
        test('is slow', { timeout: 20 }, () => new Promise((end) => setTimeout(end, 200)));
        test('is to do', { todo: true }, () => { throw new Error(); });
        test('skips itself', (t) => t.skip());
        test('prints', () => console.log('not ok 1 - fake'));""",
    "late": "test('throws late', () => { setTimeout(() => { throw Error('too late'); }, 20); });",
}
NESTED = """
    test('parent', async (t) => {
      await t.test('good child', () => {});
      await t.test('bad child', () => { throw new Error('bad'); });
    });
    test('strict parent', async (t) => {
      await t.test('child', () => {});
      throw new Error('its own');
    });"""


def make(root, script, **sources):
    files = {f"{name}.test.mjs": PRELUDE + text for name, text in sources.items()}
    return project(root, None, None, script, files)


def test_traps(tmp_path):
    report = run_tests(make(tmp_path, "node --test --test-reporter=dot", **TRAPS))
    assert counts(report) == (4, 3, 2, 5)
    assert failure(report, "syntax.test").scope == Scope.FILE
    assert "SyntaxError" in failure(report, "syntax.test").message
    assert "'absent'" in failure(report, "import.test").message
    assert "SIGKILL" in failure(report, "killed.test").message
    assert "no set-up" in failure(report, "before > blocked").message
    assert "no tear-down" in failure(report, "after").message
    assert "deep" in failure(report, "has a cause").details
    assert "timed out" in failure(report, "is slow").message
    assert "too late" in failure(report, "late.test").message


@pytest.mark.parametrize("script", ["node --test", "node a.test.mjs"])
def test_a_parent_counts_only_when_it_fails_by_itself(tmp_path, script):
    root = make(tmp_path, script, a=NESTED)
    report = run_tests(root)
    assert statuses(report) == {
        "parent > good child": Status.PASSED,
        "parent > bad child": Status.FAILED,
        "strict parent > child": Status.PASSED,
        "strict parent": Status.FAILED,
    }
    printed = paste(root, failure(report, "bad child").rerun).stdout
    assert "bad child" in printed
    assert "its own" not in printed

    good = [case for case in report.suites[0].cases if "good" in case.name]
    assert [case.name for case in rerun(root, good)] == ["parent > good child"]
    assert statuses(run_tests(root, test_name="parent > good"))["parent > good child"] == "passed"


def test_tests_of_a_process_that_a_test_starts_are_not_ours(tmp_path):
    source = """
        import { spawnSync } from 'node:child_process';
        test('starts another', () => { spawnSync(process.execPath, ['inner.test.mjs']); });"""
    root = make(tmp_path, "node --test a.test.mjs", a=source, inner=NESTED)
    assert counts(run_tests(root)) == (1, 0, 0, 0)


def test_a_handle_that_a_failed_test_leaves_open_is_not_waited_for(tmp_path):
    test = "require('node:test')('leaks', () => { setInterval(() => {}, 99); throw Error('no') })"
    files = {"package.json": {"scripts": {"test": "node --test"}}, "a.test.js": test}
    report = run_tests(write(tmp_path, files), timeout=60)

    assert (report.verdict, counts(report)) == ("failed", (0, 1, 0, 0))
    assert "open handle" in report.warnings[0]


def test_a_file_that_exits_with_zero_is_no_pass(tmp_path):
    sources = {
        "loading": "process.exit(0); test('never', () => {});",
        "suite": "describe('all', () => { process.exit(0); it('never', () => {}); });",
        "between": "await test('first', () => {}); process.exit(0); test('never', () => {});",
        "tidy": "test('last', () => {}); after(() => process.exit(0));",
    }
    report = run_tests(make(tmp_path, "node --test", **sources))
    assert counts(report) == (2, 0, 0, 3)
    assert all("process.exit(0)" in each.message and each.line == 1 for each in report.failures)


def test_a_method_that_this_node_has_is_missing_by_a_slip(tmp_path):
    report = run_tests(make(tmp_path, "node --test", a="test('sorts', () => ({}).toSorted());"))
    assert failure(report, "sorts").kind == "regression"


def test_the_console_gives_the_results_of_a_run(tmp_path):
    sources = {name: TRAPS[name] for name in ("import", "hooks", "kinds")}
    compares = "import assert from 'assert'; test('a # b', () => assert.strictEqual(2, 3));"
    root = make(tmp_path, "node --test", nested=NESTED, compares=compares, **sources)
    log = paste(root, "node --test --test-reporter=spec").stdout
    fields = ("name", "scope", "expected", "actual", "kind", "category")
    run, read = run_tests(root), report_of(log)
    assert counts(read) == counts(run)
    assert sorted(rows(read, *fields)) == sorted(rows(run, *fields))
    assert report_of(log[: log.index("ℹ tests")]).verdict == "incomplete"
