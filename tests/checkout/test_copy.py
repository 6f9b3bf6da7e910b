import os

import pytest

from tests import toy
from tests.support import commit, git, write


def contents(root):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in root.rglob("*")}


def test_uncommitted_work_is_copied_and_ignored_files_are_not(tmp_path):
    commit(tmp_path, {".gitignore": "*.env\n", "edited": "old", "deleted": ""})
    write(tmp_path, {"kept.env": "", "edited": "new", "added": "", "private.env": ""})
    git(tmp_path, "add", "--force", "kept.env")
    (tmp_path / "deleted").unlink()
    tests = toy.suite(
        edited="grep -q new edited",
        added="[ -f added ]",
        deleted="[ ! -e deleted ]",
        ignored="[ ! -e private.env ]",
        tracked="[ -f kept.env ]",
        writes="echo x >edited && git add --all",
    )
    write(tmp_path, tests)
    before = contents(tmp_path)

    report = toy.check(tmp_path)

    assert (report.passed, report.dirty) == (6, True)
    assert contents(tmp_path) == before


def test_a_folder_outside_git_still_honours_gitignore(tmp_path):
    files = {".gitignore": "build/\n", "build/x": "", "env/pyvenv.cfg": "", "node_modules/a/b": ""}
    write(
        tmp_path, files | toy.suite(lean="[ ! -e build ] && [ ! -e env ] && [ ! -e node_modules ]")
    )
    report = toy.check(tmp_path)
    assert (report.success, report.commit) == (True, None)


@pytest.mark.parametrize("ignored", ["", "inner/\n"])
def test_a_subfolder_is_copied_alone(tmp_path, ignored):
    write(tmp_path / "inner", toy.suite(alone="[ ! -e ../outer ] && [ ! -e outer ]"))
    commit(tmp_path, {"outer": "", ".gitignore": ignored})
    assert toy.check(tmp_path / "inner").success


def test_a_subfolder_can_be_checked_at_a_ref(tmp_path):
    commit(tmp_path, {"inner/tests.toy": "old: true\n"})
    commit(tmp_path, {"inner/tests.toy": "new: false\n"})
    assert toy.check(tmp_path / "inner", ref="HEAD~1").success


def test_links_modes_and_odd_names_survive(tmp_path):
    root = write(tmp_path / "a b é.x", {"run": "#!/bin/sh\n", "na\nme": "", "real": "old"})
    (root / "run").chmod(0o555)
    (root / "absolute").symlink_to(root / "real")
    os.mkfifo(root / "pipe")
    write(root, toy.suite(mode="./run", name="ls na?me", link="echo new >absolute; grep new real"))

    assert toy.check(root, sandbox="none").passed == 3
    assert (root / "real").read_text() == "old"


def test_a_link_in_place_of_a_tracked_folder_is_not_followed(tmp_path):
    write(tmp_path / "private", {"key": "canary"})
    root = tmp_path / "app"
    commit(root, {"data/key": "", **toy.suite(link="[ -L data ] && ! cat data/key")})
    (root / "data/key").unlink()
    (root / "data").rmdir()
    (root / "data").symlink_to(tmp_path / "private")
    assert toy.check(root).success


def test_the_folders_git_settings_neither_run_nor_travel(tmp_path):
    root = tmp_path / "app"
    commit(root, toy.suite(clean="! grep -ri extrahead[e]r .git/config"))
    git(root, "config", "core.fsmonitor", f"touch {tmp_path}/ran; false")
    git(root, "config", "http.extraheader", "Authorization: canary")
    assert toy.check(root).success
    assert not (tmp_path / "ran").exists()
