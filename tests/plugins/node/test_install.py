"""Choosing Node and the package manager, and installing with each."""

import os
import subprocess

import pytest

import repodoctor
from repodoctor import Project
from repodoctor_node.install import plan
from tests.support import counts, write

OLD_LOCK = {"packages": {"node_modules/yargs": {"resolved": "https://a.example/yargs-17.7.2.tgz"}}}
TEST = "require('node:test')('imports', () => require('ms'))"


def workflow(versions):
    setup = "{uses: actions/setup-node@v6, with: {node-version: '${{ matrix.node }}'}}"
    steps = f"[{setup}, {{run: npm test}}]"
    return f"jobs: {{test: {{strategy: {{matrix: {{node: {versions}}}}}, steps: {steps}}}}}"


@pytest.mark.parametrize(
    ("manifest", "files", "versions"),
    [
        ({}, {".nvmrc": "v22.3.0"}, ("==22.*",)),
        ({}, {".nvmrc": "lts/jod", ".github/workflows/ci.yml": workflow("[24]")}, ("==22.*",)),
        ({}, {".github/workflows/ci.yml": workflow("[20, 22]")}, ("==22.*", "==20.*")),
        ({}, {".github/workflows/ci.yml": workflow("[12, 14]")}, ("==20.*",)),
        ({}, {".nvmrc": "16", "package-lock.json": {}}, ("==16.*",)),
        ({"engines": {"node": ">=22"}}, {}, ("==24.*", ">=22")),
        ({"devDependencies": {"vitest": "^5"}}, {".nvmrc": "18"}, ("==22.*",)),
        (
            {"engines": {"node": ">=23"}, "devDependencies": {"mocha": "^11"}},
            {"package-lock.json": OLD_LOCK},
            ("==24.*", "==23.*"),
        ),
    ],
)
def test_the_version_of_node(tmp_path, manifest, files, versions):
    root = write(tmp_path, {"package.json": manifest, **files})

    assert plan(Project(root), ".").toolchains[0].versions == versions


@pytest.mark.needs("npm")
@pytest.mark.parametrize(
    ("manager", "package", "locking"),
    [
        ("npm", "npm@11", "install --package-lock-only"),
        ("pnpm", "pnpm@10", "install --lockfile-only"),
        ("yarn", "yarn@1", "install"),
        ("yarn", "@yarnpkg/cli-dist@4", "install --mode=update-lockfile"),
        ("bun", "bun@1", "install --lockfile-only"),
    ],
    ids=["npm", "pnpm", "yarn-1", "yarn-berry", "bun"],
)
def test_each_manager_keeps_to_its_lock_file(tmp_path, manager, package, locking):
    manifest = {"name": "app", "scripts": {"test": "node --test"}, "dependencies": {"ms": "2.1.1"}}
    root = write(tmp_path / "app", {"package.json": manifest, "a.test.js": TEST})
    registry = subprocess.check_output(("npm", "config", "get", "registry"), text=True).strip()
    env = os.environ | {"YARN_NPM_REGISTRY_SERVER": registry.rstrip("/"), "CI": ""}
    lock = (manager, *locking.split())
    own = () if manager == "npm" else ("npx", "--yes", f"--package={package}")
    subprocess.run((*own, *lock), cwd=root, env=env, check=True)
    write(root, {".gitignore": "node_modules\n.yarn\n.pnp.*\n"})

    report = repodoctor.check(root)

    assert (counts(report), report.warnings) == ((1, 0, 0, 0), ())
    frozen = ("npm ci", "--frozen-lockfile", "--immutable")
    (install,) = [step for step in report.steps if any(word in step.command for word in frozen)]
    assert install.command.startswith(manager)
    assert repodoctor.check(write(root, {"changed.js": ""})).success
