import pytest

from repodoctor import Scope, Verdict, run_tests
from tests.plugins.node.projects import project, versions
from tests.support import counts, failure

pytestmark = [
    pytest.mark.needs("node", "npm"),
    pytest.mark.parametrize("package", versions("mocha")),
]

TRAPS = {
    ".mocharc.json": {"bail": True, "reporter": "dot", "retries": 1},
    "test/a.js": "describe('half', () => { it('never', () => {}); require('./absent'); });",
    "test/b.mjs": "import 'absent-too';",
    "test/hooks.js": """
        describe('before', () => {
          before(() => { throw new Error('no set-up'); });
          it('blocked', () => {});
          describe('inner', () => it('lost', () => {}));
        });
        describe('each', () => {
          afterEach(() => { throw new Error('no tidying'); });
          it('first', () => {});
          it('second', () => {});
        });
        describe('after', () => {
          after(() => { throw new Error('no tear-down'); });
          it('passes', () => {});
        });
    """,
    "test/kinds.js": """
        it('has no body');
        it('passes when retried', function () { if (!this.test.currentRetry()) throw Error(); });
        it('has a cause', () => { throw new Error('outer', { cause: new Error('deep') }); });
        it('leaves a handle open', () => { setInterval(() => {}, 1000); });
    """,
}


@pytest.fixture
def run(tmp_path, shared_folder, package):
    return lambda script, files: run_tests(project(tmp_path, shared_folder, package, script, files))


def test_traps(run):
    report = run("mocha", TRAPS)
    assert counts(report) == (3, 5, 1, 3)
    assert failure(report, "test/a.js").scope == failure(report, "test/b.mjs").scope == Scope.FILE
    assert "no set-up" in failure(report, "before > inner > lost").message
    assert "no tidying" in failure(report, "each > second").message
    assert "no tear-down" in failure(report, "after all").message
    assert "deep" in failure(report, "has a cause").details
    assert "open handle" in report.warnings[0]


def test_done_twice_is_one_failure(run):
    report = run("mocha", {"test/a.js": "it('twice', (done) => { done(); done(); });"})
    assert counts(report) == (0, 1, 0, 0)


def test_only_is_reported(run):
    report = run("mocha", {"test/a.js": "it.only('one', () => {}); it('other', () => {});"})
    assert report.total == 1
    assert "`.only`" in report.warnings[0]


def test_parallel_runs_count_each_test_once(run):
    files = {
        "test/a.js": "describe('a', () => { it('passes', () => {}); it('waits'); });",
        "test/b.js": "it('fails', () => require('assert').equal(1, 2));",
    }
    report = run("mocha --parallel --jobs 2", files)
    assert (counts(report), report.verdict) == ((1, 1, 1, 0), Verdict.FAILED)
    assert failure(report, "fails").file == "test/b.js"


@pytest.mark.parametrize("files", [{}, {"test/a.js": ""}], ids=["no files", "no tests"])
def test_nothing_to_run_is_no_pass(run, files):
    assert run("mocha", files).verdict == Verdict.NO_TESTS
