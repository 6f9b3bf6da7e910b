"""Each built-in experiment, on real runners and real servers."""

import pytest

import repodoctor
from tests.support import commit, failure

PYTHON_TESTS = """
    import datetime
    import os
    import socket
    import sys

    import packaging


    def is_up(port):
        with socket.socket() as connection:
            return connection.connect_ex(("127.0.0.1", port)) == 0


    def test_service():
        assert is_up(6379)


    def test_hearsay():
        raise ConnectionError("cannot connect to localhost:6379")


    def test_zone():
        assert datetime.datetime.fromtimestamp(0).hour == 9  # Asia/Tokyo


    def test_clock():
        assert datetime.date.today().year == 2024


    def test_dependency():
        assert packaging.__version__ == "23.2"


    def test_variable():
        assert os.environ.get("SHOP_API_KEY")


    def test_colour():
        assert not os.environ.get("NO_COLOR")


    def log_in(name):
        if name:
            os.environ["SHOP_TOKEN"] = name


    def test_sets_a_token():
        log_in("")
        assert os.environ.get("SHOP_TOKEN")


    def test_bug():
        assert sys.maxsize == 0
"""
NODE_TESTS = """
    const assert = require('node:assert');
    const { test } = require('node:test');

    test('runtime', () => assert.deepEqual(Object.groupBy([1], String)[1], [1]));
    test('locale', () => assert.equal((1234.5).toLocaleString(), '1.234,5'));
"""


def verdict(report, name):
    found = failure(report, name)
    return found.kind, found.category, found.proved


@pytest.fixture(scope="module")
def python_report(tmp_path_factory):
    root = tmp_path_factory.mktemp("app")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2024-02-01T12:00:00Z")
        commit(root, {"requirements.txt": "pytest\npackaging\n", "test_all.py": PYTHON_TESTS})
    return repodoctor.Doctor().check(root, reruns=1, budget=300)


@pytest.mark.xdist_group("experiments")
@pytest.mark.parametrize(
    ("name", "expected", "evidence"),
    [
        ("test_service", ("environmental", "service", True), "with redis running"),
        ("test_hearsay", ("regression", None, False), "and also with redis running"),
        ("test_zone", ("environmental", "locale", True), "TZ=Asia/Tokyo"),
        ("test_clock", ("flaky", "clock", True), "clock set to 2024-02-01"),
        ("test_dependency", ("environmental", "dependency", True), "packaging 23.2 →"),
        ("test_variable", ("environmental", "env-var", True), "with SHOP_API_KEY set"),
        ("test_colour", ("environmental", "env-var", True), "without NO_COLOR"),
        ("test_sets_a_token", ("regression", None, False), "failed"),
        ("test_bug", ("regression", None, False), "and also"),
    ],
)
def test_a_plain_assertion_is_traced_to_its_cause(python_report, name, expected, evidence):
    assert verdict(python_report, name) == expected
    assert evidence in failure(python_report, name).evidence


@pytest.mark.needs("npm")
def test_another_runtime_and_another_locale(tmp_path):
    package = {"scripts": {"test": "node --test"}}
    commit(tmp_path, {"package.json": package, ".nvmrc": "20", "all.test.js": NODE_TESTS})
    report = repodoctor.check(tmp_path, reruns=1, budget=300)
    assert verdict(report, "runtime") == ("environmental", "toolchain", True)
    assert verdict(report, "locale") == ("environmental", "locale", True)
