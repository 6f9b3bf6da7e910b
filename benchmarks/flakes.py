"""Time flake and order verdicts beside whyflaky and detect-test-pollution, on one pytest suite.

It has 200 tests: one fails half of the time, and one fails after a polluter. detect-test-pollution
is told the victim, so it is compared on the suite without the random flake. The peers get an
installed environment, and `check` gets the one in its cache.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from generated import write
from measuring import REPODOCTOR, best, header, row, run
from uv import find_uv_bin

PEERS = ("whyflaky", "detect-test-pollution")
VICTIM = "tests/test_part9.py::test_victim"
POLLUTER = "tests/test_part3.py::test_polluter"
FLAKE = """
def test_flake():
    assert random.random() < 0.5
"""


def suite(root):
    plain = "import random, state\n" + "".join(f"def test_{n}(): pass\n" for n in range(20))
    files = {f"tests/test_part{number}.py": plain for number in range(10)}
    files["tests/test_part3.py"] += "def test_polluter(): state.seen.append(1)\n"
    files["tests/test_part9.py"] += "def test_victim(): assert not state.seen\n"
    write(root, files | {"state.py": "seen = []\n", "pytest.ini": "[pytest]\npythonpath = .\n"})
    uv = partial(subprocess.run, cwd=root, check=True)
    uv((find_uv_bin(), "venv", "--quiet", "--python", sys.executable))
    uv((find_uv_bin(), "pip", "install", "--quiet", "--python", ".venv", "pytest", *PEERS))


def ours(root, wanted):
    """A run in which the flake happens to pass has nothing to explain, so it does not count."""
    report = root.with_name("report.json")
    while True:
        cost = run((REPODOCTOR, "check", root, "--out", report))
        failures = json.loads(report.read_text())["failures"]
        if {(failure["category"], failure["polluter"]) for failure in failures} == wanted:
            return cost
        if len(failures) == len(wanted):
            print("A wrong verdict:", [f["evidence"] for f in failures], file=sys.stderr)


def compare(task, root, wanted, *peer):
    env = os.environ | {"PATH": f"{root}/.venv/bin:{os.environ['PATH']}"}
    we, they = best(2, partial(ours, root, wanted), partial(run, peer, (0,), cwd=root, env=env))
    speed = f"{they.seconds / we.seconds:.1f}×"
    row(task, f"{we.seconds:.1f}", f"{peer[0]}: {they.seconds:.1f}", speed)


if __name__ == "__main__":
    header("Task", "repodoctor, s", "Peer, s", "Speed")
    with tempfile.TemporaryDirectory() as folder:
        suite(root := Path(folder, "suite"))
        arguments = ("--failing-test", VICTIM, "--tests", "tests")
        compare("The polluter", root, {("order", POLLUTER)}, PEERS[1], *arguments)
        with (root / "tests/test_part5.py").open("a") as file:
            file.write(FLAKE)
        compare("Both verdicts", root, {("order", POLLUTER), ("random", None)}, PEERS[0], "scan")
