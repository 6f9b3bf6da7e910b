"""Healthy projects of any size, in each framework."""

import json
from collections.abc import Callable
from itertools import starmap
from typing import NamedTuple

PER_FILE = 1000


class Framework(NamedTuple):
    files: dict[str, str]
    test_file: Callable[[int, range], tuple[str, str]]
    install: str
    test: str


def _javascript(tool, version, script, header=""):
    def test_file(part, numbers):
        tests = (f'it("adds {n}", () => assert.equal({n} + 1, {n + 1}));\n' for n in numbers)
        start = header or 'const assert = require("node:assert");\n'
        return f"test/part{part}.test.js", start + "".join(tests)

    manifest = {"scripts": {"test": script}, "devDependencies": {tool: version}}
    files = {"package.json": json.dumps(manifest)}
    return Framework(files, test_file, "npm install", f"node_modules/.bin/{script}")


def _pytest_file(part, numbers):
    tests = (f"def test_adds_{n}():\n    assert sum([{n}, 1]) == {n + 1}\n" for n in numbers)
    return f"tests/test_part{part}.py", "".join(tests)


def _go_file(part, numbers):
    tests = (f"func TestAdds{n}(t *testing.T) {{ check(t, {n}) }}\n" for n in numbers)
    return f"part{part}_test.go", 'package sums\nimport "testing"\n' + "".join(tests)


def _cargo_file(part, numbers):
    tests = (f"#[test]\nfn adds_{n}() {{ assert!(sums::next({n}) > {n}); }}\n" for n in numbers)
    return f"tests/part{part}.rs", "".join(tests)


FRAMEWORKS = {
    "pytest": Framework(
        {
            "pyproject.toml": '[project]\nname = "sums"\nversion = "1"\n'
            'dependencies = ["attrs", "click"]\n'
            '[project.optional-dependencies]\ntest = ["pytest"]\n',
            "sums.py": "",
        },
        _pytest_file,
        "python3 -m venv .venv && .venv/bin/pip install -e '.[test]'",
        ".venv/bin/pytest",
    ),
    "Jest": _javascript("jest", "^30", "jest"),
    "Vitest": _javascript("vitest", "^5", "vitest run", 'import { assert, it } from "vitest";\n'),
    "Mocha": _javascript("mocha", "^12", "mocha"),
    "go test": Framework(
        {
            "go.mod": "module example.com/sums\n\ngo 1.27\n",
            "check_test.go": 'package sums\nimport "testing"\n'
            "func check(t *testing.T, n int) { if n < 0 { t.Fail() } }\n",
        },
        _go_file,
        "go mod download",
        "go test -count=1 ./...",
    ),
    "cargo": Framework(
        {
            "Cargo.toml": '[package]\nname = "sums"\nversion = "1.0.0"\nedition = "2024"\n'
            '[dependencies]\nitoa = "1"\n',
            "src/lib.rs": "pub fn next(n: u32) -> u32 { n + 1 }\n",
        },
        _cargo_file,
        "cargo fetch",
        "cargo test",
    ),
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def write_project(root, framework, tests):
    parts = (range(first, min(first + PER_FILE, tests)) for first in range(0, tests, PER_FILE))
    return write(root, framework.files | dict(starmap(framework.test_file, enumerate(parts))))
