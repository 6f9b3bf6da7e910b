"""The official client drives the server: over stdio, and in this process where that will do."""

import asyncio
import os
import sys

import psutil
import pytest
from mcp import Client, MCPError, StdioServerParameters

from repodoctor.mcp.server import build_server
from repodoctor.mcp.worker import Worker
from tests.ai.projects import NODE
from tests.support import commit, write

pytestmark = [pytest.mark.anyio, pytest.mark.needs("node")]

HANGING = {
    "hangs.test.js": """
        import { writeFileSync } from "node:fs";
        import test from "node:test";

        test("hangs", () => {
          writeFileSync("pid", `${process.pid}\\n`);
          return new Promise(() => setInterval(() => {}, 1000));
        });
        """
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", NODE)


def in_process(root):
    return Client(build_server(root, {"reruns": 0}, Worker()))


def over_stdio(root):
    arguments = ["-m", "repodoctor", "mcp"]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, cwd=root, env={**os.environ})
    )


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.05)


async def hanging_run(client, root):
    """The call, and the test's process."""
    file = root / "pid"
    file.unlink(missing_ok=True)
    running = asyncio.create_task(client.call_tool("run_tests", {"testPath": "hangs.test.js"}))
    await until(lambda: file.exists() and file.read_text())
    return running, psutil.Process(int(file.read_text()))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_run_has_progress_a_summary_and_a_structured_result(root):
    steps = []

    async def progress(_step, _total, message):
        steps.append(message)

    async with over_stdio(root) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        result = await client.call_tool("run_tests", progress_callback=progress)
        details = await client.call_tool("get_failure", {"testName": "add"})

    assert set(tools) == {"run_tests", "get_failure", "check_against_base"}
    timeout = tools["run_tests"].input_schema["properties"]["timeout"]
    assert (timeout["minimum"], timeout["default"], timeout["maximum"]) == (5, 120, 600)
    assert "Running the tests: node-test" in steps
    data = result.structured_content
    assert [data[key] for key in ("passed", "failed", "skipped", "total")] == [1, 1, 0, 2]
    assert (data["framework"], data["success"], result.is_error) == ("node-test", False, False)
    wanted = {"testName": "adds", "file": "sums.test.js", "expected": "23", "actual": "17"}
    assert data["failures"][0].items() >= (wanted | {"kind": "regression"}).items()
    assert "adds" in data["outputTail"]
    assert result.content[0].text.startswith("Failed: 1 passed, 1 failed")
    assert "sums.test.js:6" in details.content[0].text


async def test_no_test_outlives_a_cancelled_call_or_the_server(root):
    async with over_stdio(write(root, HANGING)) as client:
        running, process = await hanging_run(client, root)
        running.cancel()
        await until(lambda: has_ended(process))

        running, process = await hanging_run(client, root)
        next(p for p in process.parents() if p.ppid() == os.getpid()).terminate()
        with pytest.raises(MCPError):
            await running
        assert has_ended(process)


async def test_a_timeout_is_no_pass(root):
    async with in_process(write(root, HANGING)) as client:
        result = await client.call_tool("run_tests", {"testPath": "hangs.test.js", "timeout": 5})

    assert result.structured_content["verdict"] == "incomplete"
    assert not result.structured_content["success"]


async def test_each_selection_is_held_against_its_own_last_run(root):
    async with in_process(root) as client:
        await client.call_tool("run_tests")
        write(root, {"sums.js": "export const add = (a, b) => a + b, double = () => 0;"})
        other = await client.call_tool("run_tests", {"testPath": "sums.test.js::adds"})
        second = await client.call_tool("run_tests", {"testPath": "."})
        write(root, {"sums.test.js": NODE["sums.test.js"].replace('test("a', 'test.skip("a')})
        third = await client.call_tool("run_tests")

    assert (other.structured_content["total"], other.structured_content["sinceLastRun"]) == (
        1,
        None,
    )
    assert "fixed 1, broke 1, 0 already failing. Broke: doubles." in second.content[0].text
    assert "fixed 0, broke 0, 1 already failing. No longer run: adds." in third.content[0].text


async def test_a_base_shows_whose_breakage_it_is(root):
    commit(root, {})
    tests = NODE["sums.test.js"].replace('"doubles"', '"twice"')
    write(root, {"sums.js": NODE["sums.js"].replace("* 2", "* 3"), "sums.test.js": tests})

    async with in_process(root) as client:
        data = (await client.call_tool("check_against_base")).structured_content

    found = {failure["testName"]: failure["baseline"] for failure in data["failures"]}
    assert found == {"adds": "preexisting", "twice": "new"}
    assert data["sinceBase"] == {"fixed": [], "removed": ["doubles"]}


@pytest.mark.parametrize("arguments", [{"testName": "nothing"}, {"testPath": "missing.js"}])
async def test_a_filter_that_matches_nothing_is_no_pass(root, arguments):
    async with in_process(root) as client:
        data = (await client.call_tool("run_tests", arguments)).structured_content

    assert (data["verdict"], data["success"]) == ("no-tests", False)


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("run_tests", {"testPath": "../other"}, "outside the folder"),
        ("run_tests", {"testPath": "link"}, "outside the folder"),
        ("run_tests", {"testPath": "--watch"}, "cannot start with a dash"),
        ("run_tests", {"testPath": "./--watch"}, "cannot start with a dash"),
        ("run_tests", {"testName": " -u"}, "cannot start with a dash"),
        ("run_tests", {"testName": "a\0b"}, "control character"),
        ("run_tests", {"testName": "x" * 1001}, "at most 1000 characters"),
        ("run_tests", {"timeout": 4}, "greater than or equal to 5"),
        ("run_tests", {"timeout": 601}, "less than or equal to 600"),
        ("run_tests", {"test_path": "sums.test.js"}, "test_path"),
        ("check_against_base", {"base": "--all"}, "cannot start with a dash"),
        ("get_failure", {"testName": "adds"}, "call run_tests first"),
    ],
)
async def test_bad_arguments_are_refused(root, tool, arguments, reason):
    (root / "link").symlink_to(write(root.parent / "other", NODE))

    async with in_process(root) as client:
        result = await client.call_tool(tool, arguments)

    assert result.is_error
    assert reason in result.content[0].text


async def test_the_tester_prompt_fits_the_workflow(root):
    async with in_process(root) as client:
        prompt = await client.get_prompt("tester", {"workflow": "bug-fix", "change": "In add."})
        plain = await client.get_prompt("tester")

    assert "A bug is being fixed" in prompt.messages[0].content.text
    assert "The change: In add." in prompt.messages[0].content.text
    assert "Never skip" in plain.messages[0].content.text
