import os

import pytest

from repodoctor.cache.store import Cache
from tests import toy
from tests.support import cli, write


def project(root):
    return write(
        root, {"fetch.sh": "mkdir deps; head -c 400000 /dev/zero >deps/x", **toy.suite(a=":")}
    )


def test_the_least_recently_used_go_first(tmp_path):
    for name in "abac":
        toy.check(project(tmp_path / name), cache_dir=tmp_path / "cache", cache_size=0.001)
    labels = [entry.label for entry in Cache(tmp_path / "cache", 0).entries()]
    assert labels == [str(tmp_path / "c"), str(tmp_path / "a")]


def test_the_command_shows_and_clears_only_what_is_ours(tmp_path):
    cache = write(tmp_path / "cache", {"notes/mine.txt": "mine"})
    toy.check(project(tmp_path / "app"), cache_dir=cache)
    env = {**os.environ, "REPODOCTOR_CACHE_DIR": str(cache)}
    assert str(tmp_path / "app") in cli("cache", env=env).stdout
    assert str(tmp_path / "app") not in cli("cache", "clear", env=env).stdout
    assert not list(cache.rglob("deps"))
    assert (cache / "notes/mine.txt").exists()


def test_a_shared_entry_is_built_once_and_a_failed_build_is_forgotten(tmp_path):
    cache = Cache(tmp_path, 10**9)
    assert cache.is_usable()
    with pytest.raises(ZeroDivisionError):
        cache.shared("key", "label", lambda folder: (folder / "half").touch() or 1 / 0)
    folder = cache.shared("key", "label", lambda folder: (folder / "whole").touch())
    assert cache.shared("key", "label", lambda _: 1 / 0) == folder
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_an_unusable_cache_costs_a_warning(tmp_path):
    write(tmp_path, {"file": ""})
    report = toy.check(project(tmp_path / "app"), cache_dir=tmp_path / "file/cache")
    assert report.success
    assert "cannot be written to" in report.warnings[0]
