"""Compare `--format agent` with pytest-receptor's `--receptor=llm` on 40 failures, and time
`run_tests` over MCP beside the bare runner.

Both tools are installed in one new environment, from the registry.

    python benchmarks/agent_format.py
"""

import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters
from uv import find_uv_bin

ROUNDS = 9
SHOP = """
def connect():
    return {"host": "localhost"}["port"]

def tax(cents):
    return cents // 10

def first(items):
    return items[1]

def last(items):
    return items[len(items)]
"""
HEAD = "import pytest\nimport shop\n\n@pytest.fixture\ndef store():\n    return shop.connect()\n\n"
OTHERS = """
def test_tax():
    assert shop.tax(100) == 20

def test_first():
    assert shop.first(["pen"]) == "pen"

def test_last():
    assert shop.last(["pen"]) == "pen"
"""
TABLE = """
@pytest.mark.parametrize("euros", range(1, 41))
def test_tax(euros):
    assert shop.tax(euros * 100) == euros * 20
"""


def cascade(count: int) -> str:
    return "".join(f"def test_order_{n}(store):\n    assert store\n\n" for n in range(count))


# The tests, and a text for each cause that a report must hold.
CASCADES = {
    "One fixture breaks 40 tests": (cascade(40), ["KeyError"]),
    "One fixture breaks 37, beside 3 other bugs": (
        cascade(37) + OTHERS,
        ["KeyError", "10 == 20", "shop.py:9", "shop.py:12"],
    ),
    "One bug fails 40 rows of a table": (TABLE, ["10 == (1 * 20)"]),
}


def output(root: Path, *command: str) -> str:
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout


def lengths(root: Path, pytest: str) -> None:
    print("| Characters, and causes shown | `pytest -q` | `--receptor=llm` | `--format agent` |")
    print("|---|--:|--:|--:|")
    commands = (
        (pytest, "-q"),
        (pytest, "--receptor=llm"),
        (sys.executable, "-m", "repodoctor", "run", "--format", "agent"),
    )
    for title, (tests, causes) in CASCADES.items():
        (root / "test_shop.py").write_text(HEAD + tests)
        texts = [output(root, *command) for command in commands]
        cells = (f"{len(t):,} ({sum(c in t for c in causes)} of {len(causes)})" for t in texts)
        print(f"| {title} | {' | '.join(cells)} |")


async def times(root: Path, pytest: str) -> None:
    passing = "".join(f"def test_{n}():\n    assert shop.tax(10)\n\n" for n in range(40))
    (root / "test_shop.py").write_text(HEAD + passing)
    arguments = ["-m", "repodoctor", "mcp"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, cwd=root, env=dict(os.environ)
    )
    bare, served = [], []
    async with Client(server) as client:
        for _ in range(ROUNDS):
            start = time.perf_counter()
            output(root, pytest)
            middle = time.perf_counter()
            result = await client.call_tool("run_tests")
            served.append(time.perf_counter() - middle)
            bare.append(middle - start)
            assert result.structured_content["passed"] == 40
    print(f"\n| 40 passing tests, median of {ROUNDS} | Seconds |\n|---|--:|")
    print(f"| `pytest` | {statistics.median(bare):.2f} |")
    print(f"| `run_tests` over MCP | {statistics.median(served):.2f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, uv = Path(folder), find_uv_bin()
        subprocess.run((uv, "venv", "-q", "--python", sys.executable), cwd=root, check=True)
        install = (uv, "pip", "install", "-q", "--compile-bytecode", "--python", ".venv/bin/python")
        subprocess.run((*install, "pytest", "pytest-receptor"), cwd=root, check=True)
        (root / "shop.py").write_text(SHOP)
        pytest = str(root / ".venv/bin/pytest")
        lengths(root, pytest)
        asyncio.run(times(root, pytest))


if __name__ == "__main__":
    main()
