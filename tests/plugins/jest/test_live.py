import pytest

from repodoctor import Scope, run_tests
from tests.plugins.node.projects import project, versions
from tests.support import counts, failure

pytestmark = pytest.mark.needs("node", "npm")

TRAPS = {
    "syntax.test.js": "it('never', () => {",
    "empty.test.js": "",
    "hooks.test.js": """
        describe('before', () => {
          beforeAll(() => { throw new Error('no set-up'); });
          it('blocked', () => {});
        });
        it('passes', () => {});
        afterAll(() => { throw new Error('no tear-down'); });
    """,
    "kinds.test.js": """
        it('holds a BigInt', () => expect(1n).toBe(2n));
        it('holds a cycle', () => { const a = {}; a.a = a; expect(a).toEqual({}); });
        it('has a cause', () => { throw new Error('outer', { cause: new Error('inner') }); });
        it('is negated', () => expect(1).not.toBe(1));
        it('has no snapshot', () => expect(1).toMatchSnapshot());
        it.todo('is to do');
        it('leaves a handle open', () => { require('net').createServer().listen(0, '127.0.0.1'); });
    """,
}


@pytest.mark.parametrize("package", versions("jest"))
def test_traps(tmp_path, shared_folder, package):
    root = project(tmp_path, shared_folder, package, "jest -i", TRAPS, jest={"bail": 1})
    report = run_tests(root)
    assert counts(report) == (2, 6, 1, 3)
    assert failure(report, "syntax.test.js").scope == Scope.FILE
    assert "no set-up" in failure(report, "before > blocked").message
    assert "no tear-down" in failure(report, "hooks.test.js").message
    assert failure(report, "BigInt").expected == "2n"
    assert (failure(report, "syntax").kind, failure(report, "syntax").line) == ("regression", 1)
    assert "inner" in failure(report, "has a cause").details
    assert failure(report, "is negated").expected is None
    assert "open handle" in report.warnings[0]


# Jest 28 itself waits for ever for such a worker.
@pytest.mark.parametrize("package", [each for each in versions("jest") if each != "jest@28"])
def test_a_worker_that_dies_hides_no_other_file(tmp_path, shared_folder, package):
    files = {
        "a.test.js": "it('ends', () => {}); it('dies', () => process.exit(0));",
        "b.test.js": "it('has a cause', () => { throw Error('a', { cause: Error('inner') }); });",
    }
    root = project(tmp_path, shared_folder, package, "jest --maxWorkers=2 --no-cache", files)
    report = run_tests(root)
    assert (report.passed, report.failed) == (1, 1)
    assert failure(report, "dies").file == "a.test.js"
    assert "inner" in failure(report, "has a cause").details or package == "jest@28"


@pytest.mark.parametrize("package", versions("jest")[:1])
def test_a_rejection_that_ends_jest_is_reported(tmp_path, shared_folder, package):
    files = {"a.test.js": "it('ends', () => { Promise.reject(Error('late')); });"}
    report = run_tests(project(tmp_path, shared_folder, package, "jest", files))
    assert not report.success
    assert any("late" in each.message for each in report.failures)
