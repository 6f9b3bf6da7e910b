"""actionlint, on action.yml and on the manual's workflows."""

import re
import shutil
import subprocess

import pytest
import yaml

from tests.github.runner import ACTION, CHECKOUT
from tests.support import commit

pytestmark = pytest.mark.needs("actionlint", "shellcheck")

MANUAL = (CHECKOUT / "docs/ci.md").read_text()


def complaints(folder, workflows):
    """With the action in the same repository, actionlint checks its inputs and outputs too."""
    local = (text.replace("OWNER/repodoctor@main", "./") for text in workflows)
    commit(folder, {f".github/workflows/{n}.yml": text for n, text in enumerate(local)})
    shutil.copy(CHECKOUT / "action.yml", folder)
    done = subprocess.run(("actionlint", "-oneline"), cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_the_documented_workflows_are_valid(tmp_path):
    workflows = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)
    assert complaints(tmp_path, workflows) == ""

    misspelt = [text.replace("results:", "result:") for text in workflows]
    assert 'input "result" is not defined' in complaints(tmp_path, misspelt)


def test_the_steps_of_the_action_are_valid(tmp_path):
    """actionlint reads no action's steps, so they are given to it as a workflow's."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: spec["value"] for name, spec in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}

    assert complaints(tmp_path, [yaml.safe_dump(workflow)]) == ""


def test_every_input_and_output_is_described():
    first_cells = "".join(re.findall(r"(?m)^\| (.+?) \|", MANUAL))
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(re.findall(r"`([\w-]+)`", first_cells))
