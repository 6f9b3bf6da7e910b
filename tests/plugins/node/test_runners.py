"""What the runners of `describe` and `it` have in common."""

import json

import pytest

from repodoctor import Status, Verdict, run_tests
from repodoctor.testing import CHECKS, Example, rerun
from tests.plugins.node.projects import interrupted, project, versions
from tests.plugins.python.environments import paste
from tests.support import counts, failure

pytestmark = pytest.mark.needs("node", "npm")

ODD = """a|b $(x) "c" 'd' [e] > é*"""
SCRIPTS = {
    "vitest": "vitest --globals",
    "jest": "jest",
    "mocha": "mocha 'test/*.test.js'",
    "node-test": "node --test test/*.test.js",
}
PRELUDE = "const assert = require('node:assert'), fs = require('node:fs');"
PACKAGES = [*versions("vitest"), *versions("jest"), *versions("mocha"), None]


@pytest.fixture(params=PACKAGES, ids=lambda package: package or "node-test")
def make(request, tmp_path, shared_folder):
    framework = (request.param or "node-test").partition("@")[0]
    prelude = PRELUDE + ("" if request.param else "const { describe, it } = require('node:test');")

    def make(**sources):
        files = {f"test/{name}.test.js": prelude + text for name, text in sources.items()}
        return project(tmp_path, shared_folder, request.param, SCRIPTS[framework], files)

    make.framework = framework
    return make


def test_conformance(make):
    root = make(
        a=f"it({json.dumps(ODD)}, () => {{}}); it('breaks', () => assert.equal(1, 2));",
        b="describe('more', () => { it('passes', () => {}); });",
    )
    example = Example(
        framework=make.framework, root=root, passing=ODD, failing="breaks", path="test/b.test.js"
    )
    for check in CHECKS:
        check(example)


def test_reruns_keep_to_namesakes_and_order_and_can_be_pasted(make):
    log = "const log = (word) => fs.appendFileSync('log', word + ' ');"
    root = make(
        a=f"""{log}
            describe('outer (1)', () => {{
              it('twin', () => log('first'));
              it('twin', () => log('second'));
              it('Twin', () => log('capital'));
              it({json.dumps(ODD)}, () => {{ log('odd'); assert.strictEqual('got', 'wanted'); }});
            }});""",
        b=f"{log} it('twin', () => log('other'));",
    )
    report = run_tests(root)
    assert counts(report) == (4, 1, 0, 0)
    odd = failure(report, f"outer (1) > {ODD}")
    assert (odd.file, odd.line, odd.expected, odd.actual) == ("test/a.test.js", 6, "wanted", "got")

    (root / "log").unlink()
    assert paste(root, odd.rerun).returncode == 1
    assert (root / "log").read_text() == "odd "

    (root / "log").unlink()
    cases = report.suites[0].cases
    second = [case for case in cases if case.name == "outer (1) > twin"][1]
    other = next(case for case in cases if case.name == "twin")
    wanted = [case for case in cases if case in (second, other)]
    assert [(c.name, c.status) for c in rerun(root, wanted)] == [
        (case.name, Status.PASSED) for case in wanted
    ]
    words = ["second" if case is second else "other" for case in wanted]
    assert (root / "log").read_text().split() == words


def test_a_busy_loop_is_named_and_earlier_results_are_kept(make):
    root = make(
        a="""it('ends', () => {});
            it('spins', () => { fs.writeFileSync('hanging', ''); for (;;); });"""
    )
    report = interrupted(root)
    assert (report.verdict, report.passed) == (Verdict.INCOMPLETE, 1)
    assert "while running spins" in failure(report, "spins").message


def test_a_test_that_exits_with_zero_is_no_pass(make):
    report = run_tests(make(a="it('ends', () => {}); it('leaves', () => process.exit(0));"))
    assert not report.success
    assert failure(report, "leaves").file == "test/a.test.js"
