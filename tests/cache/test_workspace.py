"""A cached check must give what a cold one would."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests import toy
from tests.support import write

PROJECT = {
    "deps.txt": "one",
    "source": "one",
    "fetch.sh": "mkdir deps && cp deps.txt deps/version && pwd >deps/installed-at",
    "build.sh": "cp source built",
    **toy.suite(
        dependencies="cmp deps.txt deps/version",
        build="cmp source built",
        place='[ "$(cat deps/installed-at)" = "$PWD" ]',
        pristine="[ ! -e left ] && [ ! -e deps/left ] && [ ! -e ~/left ]",
        litters="touch left deps/left ~/left",
    ),
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "app", PROJECT)


def outcomes(root, **options):
    report = toy.check(root, **options)
    assert report.success, report.failures
    return [step.outcome for step in report.steps]


def add_test(root, code):
    with (root / "tests.toy").open("a") as file:
        file.write(f"extra: {code}\n")


def test_only_what_changed_is_done_again(root):
    assert outcomes(root) == ["ok", "ok"]
    assert outcomes(root) == ["cached", "cached"]
    write(root, {"source": "two"})
    assert outcomes(root) == ["cached", "ok"]
    assert outcomes(root) == ["cached", "cached"]
    write(root, {"deps.txt": "two"})
    assert outcomes(root) == ["ok", "ok"]
    assert outcomes(root, cache=False) == ["ok", "ok"]
    assert outcomes(root, env=["A=1"]) == ["ok", "ok"]


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        ("cp -p deps/version t; printf two >deps/version; touch -r t deps/version", ["ok", "ok"]),
        ("rm -r deps", ["ok", "ok"]),
        ("mv deps moved && ln -s moved deps", ["ok", "ok"]),
        ("echo two >built", ["cached", "ok"]),
        ("echo two >source", ["cached", "ok"]),
    ],
)
def test_what_a_test_damaged_is_not_reused(root, damage, expected):
    add_test(root, damage)
    outcomes(root)
    assert outcomes(root) == expected


def test_what_a_build_added_to_the_dependencies_is_taken_out(root):
    write(root, {"build.sh": "cp source built; [ ! -e deps/one ] && touch deps/$(cat source)"})
    outcomes(root)
    outcomes(root)
    write(root, {"source": "two"})
    assert outcomes(root) == ["cached", "ok"]


def test_dependencies_that_a_build_altered_are_fetched_again(root):
    write(root, {"build.sh": "cp source built; touch deps/version"})
    outcomes(root)
    write(root, {"source": "two"})
    assert outcomes(root) == ["ok", "ok"]


def test_unchanged_files_keep_their_times_and_changed_ones_are_newer(root):
    outcomes(root)
    write(root, {"source": "two"})
    add_test(root, "[ deps.txt -ot deps/version ] || [ ! deps.txt -nt deps/version ]")
    add_test(root, "[ source -nt deps/version ]")
    assert outcomes(root) == ["cached", "ok"]


def test_a_finding_of_the_install_is_repeated(root):
    write(
        root, {"fetch.sh": "echo error: stale lock; false", "fetch-loosely.sh": PROJECT["fetch.sh"]}
    )
    cold, cached = toy.check(root), toy.check(root)
    assert cached.steps[0].outcome == "cached"
    assert cached.warnings == cold.warnings
    assert "stale lock" in cached.warnings[0]


def test_a_failed_install_is_not_kept(root):
    write(root, {"build.sh": "false"})
    assert toy.check(root).verdict == "setup-failed"
    write(root, {"build.sh": PROJECT["build.sh"]})
    assert outcomes(root) == ["ok", "ok"]


def test_a_killed_check_leaves_nothing_that_the_next_one_trusts(root, tmp_path):
    outcomes(root, sandbox="none")
    write(root, {"build.sh": f"rm deps/version; pwd >{tmp_path}/started; sleep 60"})
    code = f"from tests import toy; toy.check({str(root)!r}, sandbox='none')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(toy.__file__).parents[1]) as check:
        while not (tmp_path / "started").exists():
            assert check.poll() is None
            time.sleep(0.02)
        check.send_signal(signal.SIGKILL)

    write(root, {"build.sh": PROJECT["build.sh"]})
    assert outcomes(root, sandbox="none") == ["ok", "ok"]
    assert not Path((tmp_path / "started").read_text().strip()).exists()


def test_checks_at_once_do_not_share_a_folder(root):
    write(root, {"build.sh": "cp source built; sleep 0.3"})
    with ThreadPoolExecutor(4) as pool:
        for _ in range(2):
            assert all(report.success for report in pool.map(toy.check, [root] * 4))


def test_another_source_shares_nothing(root, tmp_path):
    outcomes(root)
    assert outcomes(write(tmp_path / "other/app", PROJECT)) == ["ok", "ok"]


def test_an_environment_expires(root, monkeypatch):
    outcomes(root)
    monkeypatch.setattr("repodoctor.cache.workspace.MAX_AGE_SECONDS", 0)
    assert outcomes(root) == ["ok", "ok"]


def test_a_link_in_a_kept_folder_never_leads_the_host_outside(root, tmp_path):
    private = write(tmp_path / "private", {"downloads/file": "canary"})
    write(root, {"build.sh": f"cp source built; ln -s {private}/downloads ~/downloads"})
    add_test(root, f"rm -r deps; ln -s {private} deps")
    outcomes(root)
    outcomes(root)
    assert os.listdir(private / "downloads") == ["file"]  # noqa: PTH208
