import pytest

import repodoctor
from tests.support import write

MODULE = {"go.mod": "module example.com/app\n", "app_test.go": "package app\n"}


def commands(root, files):
    suites = repodoctor.detect(write(root, MODULE | files))
    return [(suite.directory, " ".join(suite.argv[2:])) for suite in suites]


def workflow(*scripts):
    job = {"runs-on": "ubuntu-latest", "steps": [{"run": script} for script in scripts]}
    return {".github/workflows/ci.yml": {"jobs": {"test": job}}}


@pytest.mark.parametrize(
    ("script", "arguments"),
    [
        ("go test -v -coverprofile=c.out -count 3 -failfast ./...", "./..."),
        ("go test -tags sqlite -short ./...", "-tags=sqlite -short ./..."),
        ("gotestsum --format dots -- -tags=x example.com/app/...", "-tags=x ./..."),
        ("go test $(go list ./... | grep -v /e2e)", "."),
        ("GOOS=js GOARCH=wasm go test -tags wasm ./...", "./..."),
        ("go test -run=NONE -bench=. ./...", "./..."),
    ],
)
def test_the_command_in_ci_is_followed(tmp_path, script, arguments):
    files = {"e2e/e2e_test.go": "package e2e\n", **workflow(script)}

    assert commands(tmp_path, files) == [(".", arguments)]


def test_each_module_is_a_suite_but_for_fixtures_and_those_without_tests(tmp_path):
    files = {
        f"{folder}/{name}": text
        for folder in ("contrib/redis", "testdata/broken", "_scratch", "examples/web")
        for name, text in MODULE.items()
    }
    files["tools/go.mod"] = "module example.com/tools\n"

    assert commands(tmp_path, files) == [(".", "./..."), ("contrib/redis", "./...")]


def test_a_second_command_adds_only_the_tests_that_its_tags_bring(tmp_path):
    files = {
        "db/db_test.go": "//go:build integration\n\npackage db\n",
        "Makefile": "test:\n\tgo vet ./...\n\tgo test ./...\n\tgo test -tags integration ./...\n",
    }

    assert commands(tmp_path, files) == [(".", "./..."), (".", "-tags=integration ./db")]
    assert repodoctor.detect(tmp_path)[0].not_run == ("go vet ./...",)


def test_tests_that_no_command_reaches_are_named(tmp_path):
    files = {"slow_test.go": "//go:build slow\n\npackage app\n"}
    (suite,) = repodoctor.detect(write(tmp_path, MODULE | files))

    assert suite.not_run[0].startswith("slow_test.go (not among")
