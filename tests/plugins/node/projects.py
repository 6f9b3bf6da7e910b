"""Projects with real runners, each installed once in a session.

One major version of each is tested. ALL_MAJORS=1 adds the others.
"""

import os
import subprocess
import threading

from filelock import FileLock

from repodoctor import Doctor
from tests.support import write

_MAJORS = {
    "vitest": (5, 4, 3),
    "jest": (30, 29, 28),
    "mocha": (12, 11, 10),
    "ava": (8, 7, 6, 3),
    "tap": (16, 21),
    "tape": (5, 4),
}


def versions(runner):
    majors = _MAJORS[runner] if os.environ.get("ALL_MAJORS") else _MAJORS[runner][:1]
    return [f"{runner}@{major}" for major in majors]


def project(root, shared_folder, package, script, files, **manifest):
    """Write a project whose node_modules holds `package`, such as jest@30, if one is given."""
    manifest |= {"scripts": {"test": script}}
    if package:
        manifest["devDependencies"] = dict([package.split("@")])
    write(root, {"package.json": manifest, **files})
    if package:
        (root / "node_modules").symlink_to(installed(shared_folder, package))
    return root


def interrupted(root):
    """The report of a run that is stopped once a test has written the file `hanging`."""
    cancel, done = threading.Event(), threading.Event()

    def watch():
        while not done.wait(0.05):
            if (root / "hanging").exists():
                cancel.set()

    threading.Thread(target=watch).start()
    try:
        return Doctor().run_tests(root, cancel=cancel)
    finally:
        done.set()


def installed(shared_folder, package):
    folder = shared_folder / package.replace("@", "-")
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            write(folder, {"package.json": {}})
            flags = ("--ignore-scripts", "--no-audit", "--prefer-offline", "--loglevel=error")
            subprocess.run(("npm", "install", *flags, package), cwd=folder, check=True)
            (folder / "ready").touch()
    return folder / "node_modules"
