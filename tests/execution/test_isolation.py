"""Choosing a sandbox, and what a whole `check` lets a repository see."""

import os
import shutil

import pytest

import repodoctor
from repodoctor import Command, Suite, hookimpl
from repodoctor.execution import programs
from repodoctor.execution.view import view_of
from repodoctor.model.sandbox import Policy
from tests import toy
from tests.execution import machine
from tests.support import commit, failure, write


def only_on_path(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def test_a_fresh_machine_gets_landlock(tmp_path, monkeypatch):
    machine.require("landlock")
    monkeypatch.setenv("PATH", only_on_path(tmp_path / "bin", "git", "sh", "head"))
    report = toy.check(write(tmp_path / "project", toy.suite(a="true")))
    assert (report.success, report.sandbox) == (True, "landlock")
    assert report.isolation.startswith("Landlock")


def test_nothing_runs_where_no_sandbox_works(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", only_on_path(tmp_path / "bin", "git"))
    monkeypatch.setattr("repodoctor.execution.sandboxes.seccomp.is_supported", lambda: False)
    report = toy.check(write(tmp_path / "project", toy.suite(a=f"> {tmp_path}/ran")))
    assert report.verdict == "setup-failed"
    assert "Install bubblewrap" in report.failures[0].hint
    assert not (tmp_path / "ran").exists()


def test_without_a_sandbox_the_home_and_the_variables_are_still_new(tmp_path, monkeypatch):
    monkeypatch.setenv("CANARY", "canary")
    write(tmp_path, toy.suite(a='[ -z "$CANARY$(ls -A ~)" ] && touch litter'))
    report = toy.check(tmp_path, sandbox="none")
    assert report.success
    assert report.isolation.startswith("No isolation")
    assert not (tmp_path / "litter").exists()


@pytest.mark.needs("npm")
@pytest.mark.parametrize("name", ["bubblewrap", "landlock"])
def test_an_install_script_finds_no_registry_credentials(name, tmp_path, site, monkeypatch):
    machine.require(name)
    address = f"localhost:{site.server_port}"
    npmrc = tmp_path / "npmrc"
    npmrc.write_text(f"registry=http://me:canary@{address}/\n//{address}/:_authToken=canary\n")
    for variable in [v for v in os.environ if v.lower().startswith("npm_config_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(npmrc))
    monkeypatch.setenv("NPM_TOKEN", "canary")
    scripts = {
        "preinstall": f"(env; cat {npmrc} ~/.npmrc; npm config get registry) >seen 2>&1; true",
        "test": f"grep -q {address} seen && ! grep can[a]ry seen && printf '1..1\\nok 1 unseen\\n'",
    }
    project = write(tmp_path / "project", {"package.json": {"name": "a", "scripts": scripts}})
    report = repodoctor.check(project, sandbox=name, reruns=0)
    assert report.success, report.failures


class Reporter:
    """A framework whose command writes JUnit XML into the copy and into the report's folder."""

    @hookimpl
    def repodoctor_detect(self):
        return [Suite(framework="reporter")]

    @hookimpl
    def repodoctor_command(self, report_dir):
        files = (report_dir / "out.xml", report_dir / "all", "out.xml", "linked/results.xml")
        return Command(argv=("sh", "test.sh", str(report_dir)), format="junit", report_files=files)


def test_the_host_follows_no_link_out_of_the_copy(tmp_path):
    machine.require("bubblewrap")
    results = '<testsuite><testcase name="canary"><failure/></testcase></testsuite>'
    private = write(tmp_path / "private", {"results.xml": results, "inner/kept": ""})
    links = f"""
        for name in out.xml $1/out.xml; do ln -s {private}/results.xml $name; done
        for name in linked $1/all ~/.cache deps; do ln -s {private} $name; done
    """
    project = write(tmp_path / "project", {"test.sh": links})
    (project / "repodoctor.toml").symlink_to(write(tmp_path, {"toml": "canary = 1"}) / "toml")
    report = repodoctor.Doctor(plugins=[Reporter()]).check(project, sandbox="bubblewrap", reruns=1)
    assert (report.total, report.success) == (0, False)
    assert "canary" not in repr(report)
    assert sorted(path.name for path in private.rglob("*")) == ["inner", "kept", "results.xml"]


def test_links_that_an_install_leaves_are_neither_cached_through_nor_followed(tmp_path):
    machine.require("bubblewrap")
    private = write(tmp_path / "private", {"secret": "canary"})
    files = {
        "fetch.sh": f"ln -s {private} deps; ln -s {private} ~/downloads",
        "deps.txt": "",
        **toy.suite(peek="cat deps/secret ~/downloads/secret; false"),
    }
    for _ in range(2):
        report = toy.check(write(tmp_path / "project", files), sandbox="bubblewrap", reruns=1)
        assert "canary" not in failure(report, "peek").message
    assert [path.read_text() for path in private.iterdir()] == ["canary"]


def test_git_never_runs_on_what_the_sandbox_wrote(tmp_path):
    machine.require("bubblewrap")
    trap = f"touch {tmp_path}/ran"
    build = f"""
        git config core.fsmonitor '{trap}'; git config core.hooksPath "$PWD"
        printf '#!/bin/sh\\n{trap}' | tee post-checkout >reference-transaction; chmod +x *-*
    """
    base = commit(tmp_path / "project", {"build.sh": build, **toy.suite(a="true")})
    commit(tmp_path / "project", toy.suite(a="false"))
    options = {"sandbox": "bubblewrap", "base": base, "bisect": True, "reruns": 1}
    assert failure(toy.check(tmp_path / "project", **options), "a").baseline == "new"
    assert not (tmp_path / "ran").exists()


def test_one_install_cannot_change_what_another_uses(tmp_path):
    machine.require("bubblewrap")
    spoil = "mkdir -p deps ~/downloads; echo $0 | tee -a deps/a ~/downloads/a /tmp/a"
    alone = toy.suite(a='[ "$(cat deps/a ~/downloads/a | wc -l)" = 2 ] && [ ! -e /tmp/a ]')
    for name in ("first", "second"):
        project = write(tmp_path / name, {"fetch.sh": spoil, "deps.txt": "", **alone})
        assert toy.check(project, sandbox="bubblewrap").success


def test_a_toolchain_in_the_home_folder_is_shown_without_its_neighbours(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("RUSTUP_HOME", raising=False)
    shown = (
        ".pyenv/shims/python .pyenv/versions/3/bin/python .nvm/v22/bin/node .nvm/v22/lib/a "
        ".cargo/bin/rustup .rustup/toolchains/stable"
    )
    hidden = ".cargo/credentials.toml .nvm/v22/etc/npmrc .local/bin/own .local/lib/a .ssh/key bin/a"
    write(tmp_path, dict.fromkeys(f"{shown} {hidden}".split(), ""))
    path = (".pyenv/shims", ".nvm/v22/bin", ".cargo/bin", ".local/bin", "bin")
    readable = [found for name in path for found in programs.of_folder(tmp_path / name).paths]
    view = view_of(Policy(readable=(*readable, tmp_path)))
    visible = [name for name in f"{shown} {hidden}".split() if view.shows(tmp_path / name)]
    assert visible == shown.split()


def test_run_confines_the_working_copy_when_asked(tmp_path):
    machine.require("bubblewrap")
    secret = write(tmp_path, {"secret": "canary"}) / "secret"
    project = write(tmp_path / "project", toy.suite(peek=f"cat {secret}"))
    assert toy.doctor().run_tests(project).success
    assert not toy.doctor().run_tests(project, sandbox="bubblewrap").success


def test_an_image_that_cannot_be_had_is_named(tmp_path, site):
    machine.require("container")
    image = f"localhost:{site.server_port}/NoSuchImage"
    report = toy.check(write(tmp_path, toy.suite(a="true")), sandbox="container", image=image)
    assert report.verdict == "setup-failed"
    assert image in report.failures[0].message
    assert "--image" in report.failures[0].hint


def test_a_wrapper_brings_the_toolchain_that_it_starts(tmp_path):
    real = tmp_path / "gcc/bin/cc"
    files = {"wrappers/cc": f'#!/bin/sh\nexec {real} "$@"', "gcc/bin/cc": "", "gcc/notes": ""}
    write(tmp_path, files | {"gcc/lib/a": "", "gcc/x86_64-linux-gnu/lib/a": ""})
    for program in (real, tmp_path / "wrappers/cc"):
        program.chmod(0o755)

    shown = programs.of_program(tmp_path / "wrappers/cc", alone_too=False).paths

    names = {path.name for path in shown if path.is_relative_to(tmp_path / "gcc")}
    assert names == {"bin", "lib", "x86_64-linux-gnu"}
