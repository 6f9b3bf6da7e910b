"""Time `run` beside the bare runner, through the command line, the library and MCP.

python benchmarks/running.py [FRAMEWORK...]
"""

import os
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from generated import FRAMEWORKS, write_project
from mcp import Client, StdioServerParameters
from measuring import REPODOCTOR, best, call, header, row, run

import repodoctor


@contextmanager
def mcp_tool(root):
    server = StdioServerParameters(command=REPODOCTOR, args=["mcp"], cwd=root, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as it:
        yield partial(portal.call, it.call_tool, "run_tests", {})


def measure(name, root, tests):
    framework = FRAMEWORKS[name]
    run(framework.install, (0,), cwd=write_project(root, framework, tests))
    doctor = repodoctor.Doctor()
    if (report := doctor.run_tests(root)).passed != tests:
        sys.exit(doctor.render(report))
    with mcp_tool(root) as tool:
        bare, command, *others = best(
            5 if tests < 1000 else 2,
            partial(run, framework.test, (0,), cwd=root),
            partial(run, (REPODOCTOR, "run"), (0,), cwd=root),
            partial(call, partial(doctor.run_tests, root)),
            partial(call, tool),
        )
    added = (f"{(cost.seconds - bare.seconds) * 1000:+.0f}" for cost in (command, *others))
    memory = f"{bare.megabytes:.0f}, {command.megabytes:.0f}"
    row(name, f"{tests:,}", f"{bare.seconds * 1000:,.0f}", *added, memory)


if __name__ == "__main__":
    header("Runner", "Tests", "Bare, ms", "Command line", "Library", "MCP", "Peak MB: bare, ours")
    for name in sys.argv[1:] or FRAMEWORKS:
        for tests in (10, 10_000):
            with tempfile.TemporaryDirectory() as folder:
                measure(name, Path(folder), tests)
