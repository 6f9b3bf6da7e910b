"""Stands in for `python -m MODULE ...` or `python SCRIPT ...`, with a reporter loaded first.

Nothing is passed through the environment, so test runs that the tests start are left alone.
"""

from __future__ import annotations

import os
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec


def main() -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    is_module = sys.argv[1] == "-m"
    del sys.argv[: 2 if is_module else 1]
    target = sys.argv[0]
    first = os.getcwd() if is_module else os.path.dirname(os.path.abspath(target))
    sys.path[:] = [first, *(path for path in sys.path if os.path.realpath(path) != here), here]

    channel = import_module("_repodoctor_channel")
    channel.connect()
    _complete_environment(channel.ORDERS["defaults"])
    if is_module and not find_spec(target.partition(".")[0]):
        channel.emit(
            "error",
            scope="setup",
            name=target,
            message=f"ModuleNotFoundError: No module named {target!r} in {sys.executable}",
            hint=f"Install {target} and the project's test dependencies, or activate the "
            "environment that has them. `repodoctor check .` installs them in a copy.",
        )
        sys.exit(1)
    try:
        for module in channel.ORDERS["preload"]:
            import_module(module)
        if is_module:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(target, run_name="__main__")
    except Exception as error:
        channel.emit("error", scope="run", name=target, **channel.describe(error, None))
        raise


def _complete_environment(defaults: dict[str, str]) -> None:
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
    if os.environ.get("PYTHONPATH"):  # It must still hold for a test that changes folder.
        folders = os.environ["PYTHONPATH"].split(os.pathsep)
        os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, folders))


if __name__ == "__main__":
    main()
