import pytest

from repodoctor import SetupError, Suite, UsageError, hookimpl
from tests import toy
from tests.support import write


class Offers:
    def __init__(self, *suites):
        self.suites = suites

    @hookimpl
    def repodoctor_detect(self):
        return self.suites


def test_the_lowest_rank_wins_within_a_folder_and_ecosystem(tmp_path):
    plugin = Offers(
        Suite(framework="elsewhere", ecosystem="a", directory="sub", rank=9),
        Suite(framework="guess", ecosystem="a", rank=2),
        Suite(framework="other", ecosystem="b", rank=3),
        Suite(framework="second", ecosystem="a", rank=1, step=2),
        Suite(framework="first", ecosystem="a", rank=1, step=1),
    )
    found = [suite.framework for suite in toy.doctor(plugin).detect(tmp_path)]
    assert found == ["first", "second", "other", "elsewhere"]


def test_a_mixed_repository_gets_a_suite_for_each(tmp_path):
    files = {
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
        "src/lib.rs": "#[test]\nfn a() {}\n",
        "go.mod": "module a\n",
        "a_test.go": "package a\n",
        "pytest.ini": "[pytest]\n",
        "test_a.py": "def test_a(): pass\n",
        "package.json": {"devDependencies": {"mocha": "*", "jest": "*", "vitest": "*"}},
        "a.test.js": "",
    }
    found = [suite.framework for suite in toy.doctor().detect(write(tmp_path, files))]
    assert found == ["vitest", "pytest", "go", "cargo"]


def test_a_malformed_manifest_is_named_and_other_suites_still_run(tmp_path):
    write(tmp_path, {"package.json": "{oops", **toy.suite(a="true")})
    with pytest.raises(SetupError, match=r"package\.json is not valid JSON"):
        toy.doctor().detect(tmp_path)
    report = toy.doctor().run_tests(tmp_path)
    assert (report.verdict, report.passed, report.errors) == ("incomplete", 1, 1)


def test_a_path_selects_the_suites_that_it_concerns(tmp_path):
    write(tmp_path, {f"{folder}/tests.toy": "a: true\n" for folder in (".", "x/one", "x/two")})

    def directories(path):
        return [s.directory for s in toy.doctor().run_tests(tmp_path, test_path=path).suites]

    assert directories("x/one/tests.toy") == ["x/one"]
    assert directories(tmp_path / "x/two") == ["x/two"]
    assert directories("tests.toy") == ["."]
    assert directories("missing") == []
    with pytest.raises(UsageError, match="is outside"):
        directories("..")


def test_a_name_is_data(tmp_path):
    name = """a|b $(touch hit) "c" 'd' [e]"""
    write(tmp_path, toy.suite(**{name: "true", "other": "false"}))
    assert toy.doctor().run_tests(tmp_path, test_name=name).success
    assert not (tmp_path / "hit").exists()
