"""Small projects whose true results are known."""

import json

import pytest

import repodoctor
from tests.plugins.node.projects import installed, versions
from tests.support import SPECIMENS, failure

PROGRAMS = {"vitest": "node", "jest": "node", "mocha": "node", "go": "go", "cargo": "cargo"}


def specimens():
    for path in sorted(SPECIMENS.glob("*/expected.json")):
        expected = json.loads(path.read_text())
        program = PROGRAMS.get(expected["framework"], "git")
        yield pytest.param(
            path.parent, expected, id=path.parent.name, marks=pytest.mark.needs(program)
        )


@pytest.mark.parametrize(("folder", "expected"), list(specimens()))
def test_a_specimen_gives_its_known_result(folder, expected, tmp_path, shared_folder):
    if (folder / "package.json").exists() and not folder.name.endswith("mixed"):
        # One slow install for each runner is enough.
        root = folder.copy(tmp_path / "app")
        runner = installed(shared_folder, versions(expected["framework"])[0])
        (root / "node_modules").symlink_to(runner)
        report = repodoctor.run_tests(root)
    else:
        report = repodoctor.check(folder, reruns=0, cache=False)

    assert [suite.framework for suite in report.suites] == [expected.pop("framework")]
    for wanted in expected.pop("failures"):
        found = failure(report, wanted.pop("name"))
        values = {key: getattr(found, key) for key in wanted}
        assert {k: v.strip("'\"") if isinstance(v, str) else v for k, v in values.items()} == wanted
    assert {key: getattr(report, key) for key in expected} == expected
