import os
import sys

import pytest

from repodoctor import Scope, Status, Verdict, run_tests
from tests.plugins.python.environments import PLUGINS, project, statuses
from tests.support import counts, failure, write

TRAPS = {
    "pytest.ini": "[pytest]\naddopts = -x --doctest-modules\n",
    "test_traps.py": """
        import json, os, socket, sys, threading, unittest
        import pytest

        @pytest.fixture
        def bad_setup():
            raise ValueError("no set-up")

        @pytest.fixture
        def bad_teardown():
            yield
            raise ValueError("no teardown")

        def test_setup(bad_setup): pass
        def test_teardown(bad_teardown): pass
        def test_both(bad_teardown): assert 1 == 2
        def test_unknown_fixture(nowhere): pass
        def test_deep(): json.loads("{")
        def test_variable(): os.environ["ABSENT"]
        def test_environment(): assert "ABSENT" in os.environ
        def test_exit(): sys.exit(0)

        def test_cause():
            try:
                raise ConnectionRefusedError(111, "Connection refused")
            except OSError as error:
                print("some output")
                raise RuntimeError("no catalogue") from error

        @pytest.mark.xfail
        def test_xfail(): assert False
        @pytest.mark.xfail
        def test_xpass(): pass
        @pytest.mark.xfail(strict=True)
        def test_strict(): pass

        def test_twice(): assert False
        def test_twice(): print("1 failed, 99 passed in 0.01s")
        def test_cache(cache): cache.set("a/b", 1)

        def test_patches(monkeypatch):
            for name in ("builtins.open", "json.dumps", "os.write", "os.getpid"):
                monkeypatch.setattr(name, lambda *arguments: 0)
            monkeypatch.undo()

        def test_thread():
            thread = threading.Thread(target=lambda: 1 / 0)
            thread.start(), thread.join()

        class TestParts(unittest.TestCase):
            def test_subtests(self):
                for number in range(3):
                    with self.subTest(number=number):
                        self.assertEqual(number, 0)
    """,
    "documented.py": 'def add():\n    """\n    >>> 1 + 1\n    3\n    """\n',
    "test_import.py": "import os\nimport nowhere\n",
    "test_syntax.py": "import os\n\ndef test_a(:\n",
    "test_exits.py": "import sys\nsys.exit(0)\n",
    "test_optional.py": "import pytest\npytest.importorskip('numpy')\n",
    "a/test_same.py": "def test_a(): pass\n",
    "b/test_same.py": "def test_b(): pass\n",
}


@pytest.fixture
def run(tmp_path, shared_folder):
    def run(files, packages=("pytest==9.*",), **options):
        return run_tests(project(tmp_path, shared_folder, files, *packages), **options)

    return run


@pytest.mark.parametrize(
    ("packages", "command"),
    [
        (("pytest==7.*",), None),
        (("pytest==8.*",), None),
        (("pytest==9.*",), None),
        (("pytest==9.*", *PLUGINS), "pytest -n 2 -p no:randomly"),
    ],
    ids=["7", "8", "9", "xdist"],
)
def test_traps(run, tmp_path, monkeypatch, packages, command):
    monkeypatch.setenv("AAA_PRIVATE", "plain-words")
    report = run(TRAPS, packages, command=command)

    assert counts(report)[:3] == (6, 12, 2 if command else 3)  # As pytest counts them.
    broken = {(f.file, f.line) for f in report.failures if f.scope == Scope.FILE}
    assert broken == {
        ("test_import.py", 2),
        ("test_syntax.py", 3),
        ("test_exits.py", 2),
        ("b/test_same.py", None),
    }
    assert (
        failure(report, "test_import").message == "ModuleNotFoundError: No module named 'nowhere'"
    )
    assert failure(report, "test_setup").line == 6
    assert failure(report, "test_deep").line == 17
    assert failure(report, "test_unknown").message.endswith("fixture 'nowhere' not found")
    assert "no teardown" in failure(report, "test_both").details
    assert "XPASS" in failure(report, "test_strict").message
    assert "1 != 0" in failure(report, "test_subtests").message
    example = failure(report, "documented.add")
    assert (example.line, example.expected, example.actual) == (3, "3", "2")
    cause = failure(report, "test_cause")
    assert "ConnectionRefusedError" in cause.details
    assert "some output" in cause.output
    assert "environ({" not in repr(report)
    assert "plain-words" not in repr(report)
    warnings = "\n".join(report.warnings)
    assert all(text in warnings for text in ("test_twice", "test_thread", "numpy"))
    assert not (tmp_path / ".pytest_cache").exists()


@pytest.mark.parametrize("ending", ["os._exit(0)", "ctypes.string_at(0)"])
def test_tests_after_a_crash_still_run(run, ending):
    source = f"import ctypes, os\ndef test_a(): pass\ndef test_b(): {ending}\ndef test_c(): pass\n"
    report = run({"test_it.py": source, "test_broken.py": "import nowhere"})

    assert report.verdict == Verdict.INCOMPLETE
    assert counts(report) == (2, 0, 0, 2)
    assert "while running test_it.py::test_b" in failure(report, "::test_b").message


def test_a_file_that_kills_the_process_hides_no_other(run):
    report = run({"test_a.py": "import os\nos._exit(0)", "test_b.py": "def test_b(): pass"})

    assert counts(report) == (1, 0, 0, 1)
    assert (report.failures[0].scope, report.failures[0].file) == (Scope.FILE, "test_a.py")


def test_leaving_with_status_zero_is_no_success(run):
    source = "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('bye', returncode=0)"
    report = run({"test_it.py": source})

    assert report.verdict == Verdict.INCOMPLETE
    assert "bye" in failure(report, "test_b").message


def test_a_hang_is_named(run):
    report = run({"test_it.py": "import time\ndef test_hangs(): time.sleep(99)"}, timeout=6)

    assert statuses(report) == {"test_it.py::test_hangs": Status.UNFINISHED}
    assert "timed out" in failure(report, "test_hangs").message


def test_a_broken_conftest_is_one_error(run):
    report = run({"conftest.py": "\nimport os\nimport nowhere", "test_it.py": "def test_a(): pass"})

    (error,) = report.failures
    assert (error.scope, error.file, error.line) == (Scope.FILE, "conftest.py", 2)


def test_an_unknown_option_is_explained(run):
    report = run({"pytest.ini": "[pytest]\naddopts = --cov", "test_it.py": "def test_a(): pass"})

    (error,) = report.failures
    assert "unrecognized arguments: --cov" in error.message


def test_missing_pytest_is_a_setup_failure(run):
    report = run({"test_it.py": "def test_a(): pass"}, packages=())

    (error,) = report.failures
    assert (report.verdict, error.scope) == (Verdict.SETUP_FAILED, Scope.SETUP)
    assert "No module named 'pytest'" in error.message


def test_plugins_that_retry_and_workers_that_die(run):
    source = """
        import os, pytest
        tries = []
        @pytest.mark.flaky(reruns=1)
        def test_again():
            tries.append(1)
            assert len(tries) > 1
        def test_dies(): os._exit(1)
        def test_later(): pass
    """
    command = "pytest -n 1 -p no:randomly"
    report = run({"test_it.py": source}, ("pytest==9.*", *PLUGINS), command=command)

    assert statuses(report) == {
        "test_it.py::test_again": Status.PASSED,
        "test_it.py::test_dies": Status.FAILED,
        "test_it.py::test_later": Status.PASSED,
    }
    assert "test_again" in report.warnings[0]


def test_a_group_of_xdist_is_no_part_of_a_name(run):
    source = "import pytest\n@pytest.mark.xdist_group('g')\ndef test_grouped(): pass"
    command = "pytest -n 1 --dist loadgroup"
    report = run({"test_it.py": source}, ("pytest==9.*", *PLUGINS), command=command)

    assert statuses(report) == {"test_it.py::test_grouped": Status.PASSED}


def test_inner_runs_of_pytest_are_left_alone(run):
    source = """
        import os, sys, pytest
        @pytest.mark.parametrize("how", ["runpytest_inprocess", "runpytest_subprocess"])
        def test_inner(pytester, how):
            pytester.makepyfile("def test_x(): assert 0\\ndef test_y(): pass")
            getattr(pytester, how)().assert_outcomes(passed=1, failed=1)
            assert "_repodoctor" not in repr(sys.argv)
    """
    files = {"conftest.py": "pytest_plugins = ['pytester']", "test_it.py": source}

    assert counts(run(files, test_name="test_inner")) == (2, 0, 0, 0)


def test_an_active_environment_is_used(tmp_path, monkeypatch):
    source = f"import sys\ndef test_a(): assert sys.prefix == {sys.prefix!r}"
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", os.defpath)

    assert run_tests(write(tmp_path, {"test_it.py": source})).success
