import logging
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import repodoctor
from repodoctor import Diagnosis, Doctor, Failure, Results, UsageError, hookimpl
from repodoctor.testing import CHECKS, Example, filters_by_name
from tests import toy
from tests.support import cli, write


class Raises:
    @hookimpl
    def repodoctor_detect(self, project):
        yield from ()
        raise RuntimeError(f"broke on {project.root.name}")


class ReturnsNonsense:
    @hookimpl
    def repodoctor_command(self):
        return "make test"


class Misspelt:
    @hookimpl
    def repodoctor_detekt(self):
        return None


class WrongArgument:
    @hookimpl
    def repodoctor_detect(self, folder):
        return None


@pytest.mark.parametrize(
    ("plugin", "complaint"),
    [
        (Raises(), "RuntimeError: broke"),
        (ReturnsNonsense(), "returned a str, not a Command"),
        (Misspelt(), "no hook named repodoctor_detekt"),
        (WrongArgument(), "folder"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_carry_on(tmp_path, plugin, complaint):
    report = toy.doctor(plugin).run_tests(write(tmp_path, toy.suite(a="true")))
    (warning,) = report.warnings
    assert report.success
    assert type(plugin).__name__ in warning
    assert complaint in warning


def test_an_entry_point_that_does_not_import_is_listed(tmp_path):
    files = {
        "broken-1.dist-info/METADATA": "Name: broken\nVersion: 1\n",
        "broken-1.dist-info/entry_points.txt": "[repodoctor]\nbroken = no_such_module\n",
    }
    listing = cli("plugins", env={**os.environ, "PYTHONPATH": str(write(tmp_path, files))}).stdout
    assert "NOT LOADED: ModuleNotFoundError" in listing.splitlines()[0]
    assert "vitest" in listing


def test_a_plugin_can_be_disabled(tmp_path):
    write(tmp_path, {"go.mod": "module a\n", "a_test.go": "package a\n"})
    assert repodoctor.detect(tmp_path)
    assert not Doctor(disable=["go"]).detect(tmp_path)
    with pytest.raises(UsageError, match="no plugin named 'og'"):
        Doctor(disable=["og"])


def test_a_classifier_is_asked_before_the_rules_and_can_be_wrapped():
    class Classifies:
        @hookimpl
        def repodoctor_classify(self, failure):
            return Diagnosis(kind="flaky", category="random") if "ours" in failure.name else None

    class Wraps:
        @hookimpl(wrapper=True)
        def repodoctor_classify(self):
            diagnosis = yield
            return diagnosis and Diagnosis(kind=diagnosis.kind, hint="wrapped")

    doctor = Doctor(plugins=[Classifies(), Wraps()])
    assert doctor.classify(Failure(name="ours", message="AssertionError")).hint == "wrapped"
    assert doctor.classify(Failure(name="other", message="AssertionError")).kind == "regression"


def test_the_parse_hook_is_asked_before_the_registered_parser(tmp_path):
    class Parses:
        @hookimpl
        def repodoctor_parse(self):
            return Results()

    assert toy.doctor(Parses()).run_tests(write(tmp_path, toy.suite(a="true"))).total == 0


def test_threads_share_a_doctor_and_nothing_global_changes(tmp_path):
    def state():
        return dict(os.environ), Path.cwd(), logging.root.handlers[:]

    before, doctor = state(), toy.doctor(Raises())
    roots = [write(tmp_path / f"app{n}", toy.suite(a="true")) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        reports = list(pool.map(doctor.check, roots))
    assert [[w.split()[-1] for w in r.warnings] for r in reports] == [[r.name] for r in roots]
    assert state() == before


@pytest.fixture
def example(tmp_path):
    write(tmp_path, toy.suite(adds="true", subtracts="true", divides="false"))
    return Example(
        framework="toy", root=tmp_path, passing="adds", failing="divides", plugins=[toy.Toy()]
    )


@pytest.mark.parametrize("check", CHECKS)
def test_a_sound_plugin_conforms(check, example):
    assert check(example) is None


def test_conformance_catches_a_plugin_that_ignores_filters(example):
    class Ignores(toy.Toy):
        @hookimpl
        def repodoctor_command(self, suite, report_dir):
            return super().repodoctor_command(suite, repodoctor.Selection(), report_dir)

    example.plugins[:] = [Ignores()]
    with pytest.raises(AssertionError, match="subtracts"):
        filters_by_name(example)
