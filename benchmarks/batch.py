"""Time `repodoctor batch` on small projects, two at a time beside one at a time.

Half are pytest projects and half are Mocha projects, and every fifth has a bug to diagnose. Each
is installed afresh from its registry, with the default sandbox and reruns.

    python benchmarks/batch.py [PROJECTS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

PYTEST = {
    "requirements.txt": "pytest\n",
    "sums.py": "def add(a, b):\n    return a + b\n",
    "test_sums.py": """
import pytest
from sums import add

@pytest.mark.parametrize("number", range(20))
def test_zero_changes_nothing(number):
    assert add(number, 0) == number

def test_adds():
    assert add(2, 2) == 4
""",
}
MOCHA = {
    "package.json": '{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "^12"}}',
    "sums.js": "exports.add = (a, b) => a + b;\n",
    "test/sums.js": """
const assert = require("node:assert");
const { add } = require("../sums.js");

for (let n = 0; n < 20; n++) it(`keeps ${n}`, () => assert.equal(add(n, 0), n));
it("adds", () => assert.equal(add(2, 2), 4));
""",
}


def make_project(root, number):
    for name, text in (PYTEST, MOCHA)[number % 2].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace("a + b", "a - b") if number % 5 == 0 else text)
    return root


def busy_seconds():
    """Of the whole machine, since a sandbox's processes are not all counted as our children."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def measure(projects, jobs):
    """The seconds that a batch takes, the machine's busy seconds, and each project's counts."""
    with tempfile.TemporaryDirectory() as out:
        flags = ("--out", out, "--jobs", str(jobs), "--no-cache", "--format=json")
        command = (sys.executable, "-m", "repodoctor", "batch", "-", *flags)
        started, busy = time.monotonic(), busy_seconds()
        listing = "\n".join(map(str, projects))
        done = subprocess.run(command, input=listing, stdout=subprocess.PIPE, text=True)
        seconds, busy = time.monotonic() - started, busy_seconds() - busy
    if done.returncode not in (0, 1):
        sys.exit(f"The batch reached no verdict:\n{done.stdout}")
    rows = json.loads(done.stdout)["repositories"]
    return seconds, busy, [(row["passed"], row["failed"]) for row in rows]


def main(count=20):
    with tempfile.TemporaryDirectory() as folder:
        projects = [make_project(Path(folder, f"project-{n}"), n) for n in range(int(count))]
        # The first diagnosis in each language may fetch a toolchain.
        measure(projects[:10:5], jobs=2)
        results = {jobs: measure(projects, jobs) for jobs in (1, 2)}
    title = f"{count} projects, {os.process_cpu_count()} cores"
    print(f"| {title} | Seconds | Speed | Cores busy | Passed | Failed |")
    print("|---|--:|--:|--:|--:|--:|")
    for jobs, (seconds, busy, counts) in results.items():
        passed, failed = map(sum, zip(*counts, strict=True))
        speed = results[1][0] / seconds
        figures = f"{seconds:.1f} | {speed:.2f}× | {busy / seconds:.2f}"
        print(f"| `--jobs {jobs}` | {figures} | {passed} | {failed} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
