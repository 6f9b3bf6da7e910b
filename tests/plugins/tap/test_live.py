import json

import pytest

from repodoctor import Scope, Verdict, run_tests
from repodoctor.testing import CHECKS, Example
from tests.plugins.node.projects import interrupted, project, versions
from tests.plugins.python.environments import paste
from tests.support import counts, failure

pytestmark = pytest.mark.needs("node", "npm")

ODD = """a|b $(x) "c" 'd' [e] é"""
HANGS = "require('fs').writeFileSync('hanging', ''); for (;;);"
AVA = "import test from 'ava';"
AVA_TRAPS = {
    "test/import.mjs": AVA + "import 'absent';",
    "test/hooks.mjs": AVA
    + "test.before(() => { throw Error('no set-up'); }); test('blocked', (t) => t.pass());",
    "test/kinds.mjs": AVA
    + """
        test('compares', (t) => t.is(1, 2));
        test('throws', () => { throw new TypeError('outer', { cause: new Error('deep') }); });
        test.failing('is known to fail', (t) => t.fail());
        test.todo('is to do');
        test('rejects', (t) => { Promise.reject(new Error('nobody listens')); t.pass(); });""",
}


def script_for(package):
    runner, major = package.split("@")
    if runner == "tap":
        off = "--disable-coverage --allow-empty-coverage" if int(major) >= 18 else "--no-coverage"
        return f"tap {off} test/*.mjs"
    return f"{runner} test/*.mjs"


@pytest.mark.parametrize("package", [*versions("ava"), *versions("tap"), *versions("tape")])
def test_conformance(tmp_path, shared_folder, package):
    runner = package.partition("@")[0]
    start = "import t from 'tap'; const { test } = t;" if runner == "tap" else ""
    start = start or f"import test from '{runner}';"
    equal = "is" if runner == "ava" else "equal"

    def test(name, value):
        end = "" if runner == "ava" else "t.end();"
        return f"\ntest({json.dumps(name)}, (t) => {{ t.{equal}({value}, 1); {end} }});"

    files = {
        "test/a.mjs": start + test(ODD, 1) + test("breaks (1)", 2),
        "test/b.mjs": start + test("more", 1),
    }
    root = project(tmp_path, shared_folder, package, script_for(package), files)
    example = Example(framework=runner, root=root, passing=ODD, failing="breaks", path="test/b.mjs")
    for check in CHECKS:
        check(example)

    broken = failure(run_tests(root, test_path="test/a.mjs"), "breaks")
    assert (broken.file, broken.line, broken.expected, broken.actual) == ("test/a.mjs", 3, "1", "2")
    pasted = paste(root, broken.rerun)
    assert (pasted.returncode, "breaks (1)" in pasted.stdout) == (1, True)


@pytest.mark.parametrize("package", versions("ava"))
def test_ava_traps(tmp_path, shared_folder, package):
    root = project(tmp_path, shared_folder, package, "ava --fail-fast test/*.mjs", AVA_TRAPS)
    report = run_tests(root)
    assert counts(report) == (1, 3, 2, 2)
    assert failure(report, "import.mjs").scope == Scope.FILE
    assert "no set-up" in failure(report, "blocked").message
    assert failure(report, "throws").message == "TypeError: outer"
    assert "nobody listens" in failure(report, "kinds.mjs").message


@pytest.mark.parametrize("package", versions("tape"))
def test_tape_names_the_test_that_hangs(tmp_path, shared_folder, package):
    source = f"""
        const test = require('tape');
        test('waits', {{ skip: true }}, () => {{}});
        test('outer', (t) => {{
          t.test('ends', (t) => {{ t.pass('once'); t.pass('twice'); t.end(); }});
          t.test('spins', () => {{ {HANGS} }});
        }});"""
    root = project(tmp_path, shared_folder, package, "node test.js", {"test.js": source})
    report = interrupted(root)
    assert (report.verdict, report.passed, report.skipped) == (Verdict.INCOMPLETE, 2, 1)
    assert "outer > spins" in report.failures[0].message
