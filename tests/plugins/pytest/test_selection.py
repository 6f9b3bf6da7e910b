import pytest
from attrs import evolve

from repodoctor import Status, run_tests
from repodoctor.testing import CHECKS, Example, rerun
from tests.plugins.python.environments import PLUGINS, paste, project
from tests.support import counts, failure

ODD = "a b|[c] $(x) 'é' ::"
FILES = {
    "tests/test_odd.py": f"""
        import pytest
        @pytest.mark.parametrize("text", [{ODD!r}, "other"])
        def test_odd(text): pass
        @pytest.mark.parametrize("text", [{ODD + "!"!r}])
        def test_fails(text): assert not text
    """,
    "tests/more/test_more.py": "class TestMore:\n    def test_more(self): pass\n",
}
STRICT = {
    "pytest.ini": "[pytest]\naddopts = -n 2 --cov=. --cov-fail-under=100\n",
    "unused.py": "value = 1\n",
    "test_a.py": """
        import pytest
        seen = []
        @pytest.mark.parametrize("number", range(6))
        def test_a(number): seen.append(number)
    """,
    "test_b.py": "open('imported', 'w').close()\ndef test_b(): pass\n",
}


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check, tmp_path, shared_folder):
    root = project(tmp_path, shared_folder, FILES, "pytest==9.*")
    passing = "test_odd[a b|[c] $(x)"
    check(
        Example(framework="pytest", root=root, passing=passing, failing="fails", path="tests/more")
    )


def test_the_rerun_command_works_from_a_folder_below_the_root(tmp_path, shared_folder):
    files = {f"app/{name}": text for name, text in FILES.items()}
    files |= {"app/requirements.txt": "pytest", "pytest.ini": "[pytest]"}
    report = run_tests(project(tmp_path, shared_folder, files, "pytest==9.*"))

    assert counts(report) == (3, 1, 0, 0)
    assert " 1 failed in " in paste(tmp_path, failure(report, "test_fails").rerun).stdout


def test_a_path_replaces_those_of_the_project(tmp_path, shared_folder):
    files = {**FILES, "Makefile": "test:\n\tpytest -x tests/test_odd.py\n"}
    report = run_tests(
        project(tmp_path, shared_folder, files, "pytest==9.*"), test_path="tests/more"
    )

    assert counts(report) == (1, 0, 0, 0)
    assert report.suites[0].command == ".venv/bin/python -m pytest tests/more"


def test_exact_reruns_keep_order_and_touch_nothing_else(tmp_path, shared_folder):
    root = project(tmp_path, shared_folder, STRICT, "pytest==9.*", *PLUGINS)
    report = run_tests(root)
    assert counts(report) == (7, 0, 0, 1)
    assert "Required test coverage of 100%" in report.failures[0].message

    (root / "imported").unlink()
    wanted = [case for case in reversed(report.suites[0].cases) if case.file == "test_a.py"]
    stale = [
        evolve(wanted[0], name="test_a.py::gone"),
        evolve(wanted[0], name="x.py::x", file="x.py"),
    ]
    cases = rerun(root, [*stale, *wanted])
    assert [(case.name, case.status) for case in cases] == [(c.name, Status.PASSED) for c in wanted]
    assert not (root / "imported").exists()
    assert rerun(root, stale[1:]) == []
    assert run_tests(root, test_path="test_b.py").success
