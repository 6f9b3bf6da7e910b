import pytest

from repodoctor import Scope, Status, Verdict, run_tests
from repodoctor.testing import CHECKS, Example, rerun
from tests.plugins.python.environments import paste, project, statuses
from tests.support import counts, failure

SIMPLE = {
    "tests/test_sums.py": """
        import unittest
        class Sums(unittest.TestCase):
            def test_adds(self): pass
            def test_divides(self): self.assertEqual(1 / 2, 0)
    """,
    "tests/test_more.py": "import unittest\nclass More(unittest.TestCase):\n    def test(self): 1",
}
TRAPS = {
    "Makefile": "test:\n\tcoverage run -m unittest discover --failfast -b\n",
    "documented.py": '''
        def add():
            """
            >>> 1 + 1
            3
            """
        def divide():
            """
            >>> 1 / 0
            """
    ''',
    "test_import.py": "import os\nimport nowhere\n",
    "test_traps.py": """
        import doctest, io, unittest, documented

        def load_tests(loader, tests, pattern):
            tests.addTests(doctest.DocTestSuite(documented))
            return tests

        class Unready(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise ValueError("no class")
            def test_one(self): pass
            def test_two(self): pass

        class Untidy(unittest.TestCase):
            @classmethod
            def tearDownClass(cls): raise ValueError("no tidying")
            def test_tidy(self): pass

        class Absent(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise unittest.SkipTest("not here")
            def test_absent(self): pass

        class Mixed(unittest.TestCase):
            def test_parts(self):
                print("some output")
                for number in range(3):
                    with self.subTest(number=number):
                        self.assertEqual(number, 0)
            @unittest.skip("later")
            def test_skip(self): pass
            @unittest.expectedFailure
            def test_expected(self): self.fail()
            @unittest.expectedFailure
            def test_unexpected(self): pass
            def test_inner_run(self):
                suite = unittest.TestSuite([unittest.FunctionTestCase(lambda: 1 / 0)])
                self.assertEqual(len(unittest.TextTestRunner(io.StringIO()).run(suite).errors), 1)
    """,
}
DJANGO = {
    "manage.py": """
        import os, sys
        from django.core.management import execute_from_command_line
        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        if __name__ == "__main__":
            execute_from_command_line(sys.argv)
    """,
    "settings.py": """
        SECRET_KEY = "x"
        INSTALLED_APPS = ["shop"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
    """,
    "shop/__init__.py": "",
    "shop/models.py": "from django.db import models\nclass Item(models.Model): pass\n",
    "shop/tests.py": """
        from django.test import TestCase
        from shop.models import Item
        class Adding(TestCase):
            def test_adds(self): Item.objects.create()
        class Counting(TestCase):
            def test_counts(self): self.assertEqual(Item.objects.count(), 1)
    """,
}


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check, tmp_path, shared_folder):
    root = project(tmp_path, shared_folder, SIMPLE)
    path = "tests/test_more.py"
    check(Example(framework="unittest", root=root, passing="adds", failing="divides", path=path))


def test_traps(tmp_path, shared_folder):
    report = run_tests(project(tmp_path, shared_folder, TRAPS))

    assert counts(report) == (2, 6, 3, 2)
    broken = failure(report, "test_import")
    assert (broken.scope, broken.file, broken.line) == (Scope.FILE, "test_import.py", 2)
    assert broken.message == "ModuleNotFoundError: No module named 'nowhere'"
    assert (failure(report, "test_two").line, failure(report, "tearDownClass").line) == (9, 15)
    parts = failure(report, "test_parts")
    assert parts.message == "AssertionError: 1 != 0\nIn the subtest (number=1)"
    assert parts.output == "some output\n"
    example = failure(report, "documented.add")
    assert (example.file, example.line, example.expected, example.actual) == (
        "documented.py",
        3,
        "3",
        "2",
    )
    assert failure(report, "documented.divide").message == "ZeroDivisionError: division by zero"
    assert "FAIL: test_parts" in paste(tmp_path, parts.rerun).stderr
    assert "FAIL: add" in paste(tmp_path, example.rerun).stderr

    wanted = report.suites[0].cases[::-2]
    again = rerun(tmp_path, wanted)
    assert [(c.name, c.file, c.status) for c in again] == [
        (c.name, c.file, c.status) for c in wanted
    ]


def test_tests_after_a_crash_still_run(tmp_path, shared_folder):
    source = "import os, unittest\nclass A(unittest.TestCase):\n    def test_a(self): os._exit(0)"
    report = run_tests(project(tmp_path, shared_folder, {**SIMPLE, "tests/test_a.py": source}))

    assert (report.verdict, counts(report)) == (Verdict.INCOMPLETE, (2, 1, 0, 1))
    assert statuses(report)["test_a.A.test_a"] == Status.UNFINISHED


def test_a_script_with_a_runner_of_its_own(tmp_path, shared_folder):
    script = """
        import sys, unittest  # Instead of unittest.main.
        result = unittest.defaultTestLoader.discover("tests").run(unittest.TestResult())
        sys.exit(not result.wasSuccessful())
    """
    report = run_tests(project(tmp_path, shared_folder, {**SIMPLE, "runtests.py": script}))

    assert report.suites[0].command == ".venv/bin/python runtests.py"
    assert counts(report) == (2, 1, 0, 0)


@pytest.mark.parametrize("command", [None, "python manage.py test --parallel 2"])
def test_django(tmp_path, shared_folder, command):
    root = project(tmp_path, shared_folder, DJANGO, "django==6.*", "tblib")
    report = run_tests(root, command=command)

    assert counts(report) == (1, 1, 0, 0)
    counting = failure(report, "shop.tests.Counting.test_counts")
    assert (counting.file, counting.line) == ("shop/tests.py", 6)
    if not command:
        assert "Ran 1 test " in paste(root, counting.rerun).stderr
        assert counts(run_tests(root, test_name="test_adds")) == (1, 0, 0, 0)


def test_settings_that_do_not_load_are_one_error(tmp_path, shared_folder):
    files = {**DJANGO, "settings.py": "import os\nos.environ['DATABASE_URL']"}
    report = run_tests(project(tmp_path, shared_folder, files, "django==6.*", "tblib"))

    assert [error.message for error in report.failures] == ["KeyError: 'DATABASE_URL'"]
