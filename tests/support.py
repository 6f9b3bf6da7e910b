"""Helpers that tests of every part share."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

SPECIMENS = Path(__file__).parent / "specimens"
REPODOCTOR = (sys.executable, "-m", "repodoctor")


def write(root, files):
    """Write {path: text} under root. Texts are dedented, and a dict is written as JSON."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        text = textwrap.dedent(content).lstrip("\n") if is_text else json.dumps(content)
        path.write_text(text, encoding="utf-8")
    return root


def git(root, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(
        ("git", *identity, *arguments), cwd=root, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def commit(root, files, message="Change"):
    """Write files, and commit them to a repository that is made if need be."""
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", message)
    return git(root, "rev-parse", "HEAD")


def cli(*arguments, **options):
    command = (*REPODOCTOR, *map(str, arguments))
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def counts(report):
    return report.passed, report.failed, report.skipped, report.errors


def failure(report, name):
    """The one failure whose name contains this text."""
    (found,) = [failure for failure in report.failures if name in failure.name]
    return found
