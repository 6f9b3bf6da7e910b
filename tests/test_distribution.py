"""repodoctor and the example plugin, installed as a user would install them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support import commit, git, write

CHECKOUT = Path(__file__).parents[1]

POM = """
    <project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>example</groupId><artifactId>sums</artifactId><version>1</version>
      <properties><maven.compiler.release>25</maven.compiler.release></properties>
      <dependencies>
        <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
      </dependencies>
      <build><plugins>
        <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
      </plugins></build>
    </project>
"""
JAVA = """
    import static org.junit.Assert.assertEquals;
    import org.junit.Test;

    public class SumTest {
        @Test public void adds() { assertEquals(4, 2 + 2); }
        @Test public void subtracts() { assertEquals(0, 2 - 2); }
        @Test public void divides() { assertEquals(1, 1 / 2); }
    }
"""


def uv(*arguments):
    subprocess.run((find_uv_bin(), "--quiet", *map(str, arguments)), check=True)


def install(folder, *requirements):
    uv("venv", "--python", sys.executable, folder)
    uv("pip", "install", "--python", folder, *requirements)

    def report(*arguments):
        command = (folder / "bin/repodoctor", *arguments, "--format", "json")
        return json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)

    return report


@pytest.fixture
def repository(tmp_path):
    """The files under test, committed or not."""
    for name in git(
        CHECKOUT, "ls-files", "--cached", "--others", "--exclude-standard"
    ).splitlines():
        if (CHECKOUT / name).exists() and not name.startswith("tests/"):
            (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / "source" / name)
    commit(tmp_path / "source", {})
    return tmp_path / "source"


@pytest.mark.parametrize("form", ["wheel", "git URL"])
def test_an_installed_copy_checks_the_demo(tmp_path, repository, form):
    requirement = f"git+{repository.as_uri()}"
    if form == "wheel":
        uv("build", repository, "--out-dir", tmp_path / "dist")
        (requirement,) = tmp_path.glob("dist/*.whl")
    run = install(tmp_path / "env", requirement)

    report = run("check", CHECKOUT / "examples/demo", "--reruns", "0")
    assert [found["category"] for found in report["failures"]] == [None, "env-var", None]
    assert (report["passed"], report["warnings"]) == (2, [])
    assert run("parse", CHECKOUT / "tests/specimens/cargo-mixed/console.log")["failed"] == 6


@pytest.mark.needs("mvn")
def test_the_example_plugin_installs_and_runs(tmp_path, repository):
    run = install(tmp_path / "env", repository, repository / "examples/repodoctor-maven")
    root = write(tmp_path / "app", {"pom.xml": POM, "src/test/java/SumTest.java": JAVA})

    report = run("check", root, "--reruns", "1")

    assert (report["suites"][0]["framework"], report["passed"]) == ("maven", 2)
    (found,) = report["failures"]
    assert (found["kind"], found["rerun"]) == ("regression", "mvn test '-Dtest=SumTest#divides'")
    assert "failed 2 of 2 runs" in found["evidence"]
