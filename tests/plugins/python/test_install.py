"""Real installs, mostly from an index of the test's own with two releases of `tiny`."""

import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

import repodoctor
from tests.support import commit, counts, git, write

APPLICATION = (
    '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = {}\n'
)


def expecting(version, module="tiny"):
    return {
        "test_app.py": f"""
            import unittest, {module}
            class Version(unittest.TestCase):
                def test_version(self): self.assertEqual({module}.__version__, {version!r})
        """
    }


@pytest.fixture
def app(tmp_path, monkeypatch):
    for version in ("1.0", "2.0"):
        name = f"tiny-{version}"
        (tmp_path / "wheels").mkdir(exist_ok=True)
        with zipfile.ZipFile(tmp_path / f"wheels/{name}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny.py", f"__version__ = {version!r}")
            metadata = f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n"
            wheel.writestr(f"{name}.dist-info/METADATA", metadata)
            wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{name}.dist-info/RECORD", "")
    monkeypatch.setenv("UV_FIND_LINKS", str(tmp_path / "wheels"))
    monkeypatch.setenv("UV_DEFAULT_INDEX", str(write(tmp_path / "index", {"index.html": ""})))
    return tmp_path / "app"


def lock(root, *options):
    command = (find_uv_bin(), "lock", "--quiet", "--python", sys.executable, *options)
    subprocess.run(command, cwd=root, check=True)


def test_uvs_lock_holds_and_its_drift_is_a_finding(app):
    write(app, {"pyproject.toml": APPLICATION.format(["tiny"]), **expecting("1.0")})
    lock(app, "--upgrade-package", "tiny==1.0")
    locked = repodoctor.check(app)
    write(app, {"pyproject.toml": APPLICATION.format(["tiny>=2"]), **expecting("2.0")})
    drifted = repodoctor.check(app)

    assert (counts(locked), locked.warnings) == ((1, 0, 0, 0), ())
    assert counts(drifted) == (1, 0, 0, 0)
    assert drifted.warnings[0].startswith("`uv sync` was used, since `uv sync --locked` failed")
    assert not any(find_uv_bin() in step.command for step in drifted.steps)


def test_poetrys_lock_holds(app):
    files = {
        "pyproject.toml": '[tool.poetry.dependencies]\ntiny = "*"',
        "poetry.lock": '[[package]]\nname = "tiny"\nversion = "1.0"',
    }

    assert counts(repodoctor.check(write(app, files | expecting("1.0")))) == (1, 0, 0, 0)


def test_a_pin_or_a_package_that_is_gone_does_not_stop_the_tests(app):
    report = repodoctor.check(
        write(app, {"requirements.txt": "tiny==0.1\ngone", **expecting("2.0")})
    )

    assert counts(report) == (1, 0, 0, 0)
    assert "each other package that would install" in report.warnings[0]


def test_a_project_that_does_not_build_is_tested_from_its_source(app):
    build = '[build-system]\nrequires = []\nbuild-backend = "absent"'
    files = {
        "pyproject.toml": APPLICATION.format(["tiny"]) + build,
        "src/app.py": "from tiny import __version__",
    }
    report = repodoctor.check(write(app, files | expecting("2.0", "app")))

    assert counts(report) == (1, 0, 0, 0)
    assert "without building the project" in report.warnings[0]


def test_a_version_from_a_tag_below_the_head_is_built(tmp_path):
    manifest = """
        [project]
        name = "app"
        dynamic = ["version"]
        [build-system]
        requires = ["setuptools", "setuptools-scm"]
        [tool.setuptools_scm]
        version_file = "app/__init__.py"
        local_scheme = "no-local-version"
    """
    commit(tmp_path, {"pyproject.toml": manifest, "app/core.py": ""})
    git(tmp_path, "tag", "v3.1")
    commit(tmp_path, expecting("3.2.dev1", "app"))

    assert counts(repodoctor.check(tmp_path.as_uri())) == (1, 0, 0, 0)
