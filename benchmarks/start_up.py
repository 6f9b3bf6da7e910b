"""Time the start of the program, detection in a large repository, and each sandbox."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from generated import write
from measuring import REPODOCTOR, best, call, header, row, run

import repodoctor

LIBRARIES = "import pluggy, attrs, importlib_metadata"
FILES_PER_PACKAGE = 500


def monorepo(root, files):
    manifest = {"scripts": {"test": "jest"}, "devDependencies": {"jest": "*"}}
    write(root, {"package.json": '{"workspaces": ["packages/*"]}'})
    for number in range(files // FILES_PER_PACKAGE):
        sources = {f"src/part{n // 20}/file{n}.js": "" for n in range(FILES_PER_PACKAGE - 2)}
        own = {"package.json": json.dumps({"name": f"p{number}", **manifest}), "a.test.js": ""}
        write(root / f"packages/p{number}", sources | own)
    return root


def start_up(folder):
    commands = {
        "Python alone": (sys.executable, "-c", ""),
        f"`{LIBRARIES}`": (sys.executable, "-c", LIBRARIES),
        "`import repodoctor`": (sys.executable, "-c", "import repodoctor"),
        "`--help`": (REPODOCTOR, "--help"),
        "`detect`, the demo": (REPODOCTOR, "detect", Path(__file__).parents[1] / "examples/demo"),
        **{
            f"`detect`, {files:,} files": (
                REPODOCTOR,
                "detect",
                monorepo(folder / str(files), files),
            )
            for files in (10_000, 100_000)
        },
    }
    costs = best(10, *(partial(run, command, (0,), cwd=folder) for command in commands.values()))
    header("Whole process", "ms", "Peak MB")
    for name, cost in zip(commands, costs, strict=True):
        row(name, f"{cost.seconds * 1000:.0f}", f"{cost.megabytes:.0f}")


def sandboxes(folder):
    doctor = repodoctor.Doctor()
    names = ("none", "bubblewrap", "landlock")
    runs = [partial(doctor.run_tests, folder, command="true", sandbox=name) for name in names]
    working = [(name, one) for name, one in zip(names, runs, strict=True) if one().suites]
    bare, *costs = best(20, *(partial(call, one) for _, one in working))
    header("Sandbox", "ms added to a command")
    for (name, _), cost in zip(working[1:], costs, strict=True):
        row(name, f"{(cost.seconds - bare.seconds) * 1000:.0f}")


if __name__ == "__main__":
    for measure in (start_up, sandboxes):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))
