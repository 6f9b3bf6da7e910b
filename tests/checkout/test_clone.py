import base64
import functools
import http.server
import threading

import pytest

from repodoctor import UsageError
from tests import toy
from tests.support import commit, git


def version_is(number):
    return toy.suite(**{f"version {number}": "true"})


def names(report):
    return [case.name for suite in report.suites for case in suite.cases]


@pytest.fixture
def origin(tmp_path):
    root = tmp_path / "origin"
    commit(root, version_is(1))
    git(root, "tag", "--annotate", "v1", "--message", "One")
    commit(root, version_is(2))
    git(root, "switch", "--create", "topic")
    commit(root, version_is(3))
    git(root, "switch", "main")
    commit(root, version_is(4))
    return root


@pytest.mark.parametrize("as_url", [True, False])
def test_a_ref_is_a_branch_a_tag_or_a_commit(origin, as_url):
    second = git(origin, "rev-parse", "main~1")
    refs = {None: 4, "topic": 3, "v1": 1, second: 2, second[:8]: 2, "main~2": 1}
    for ref, version in refs.items():
        report = toy.check(origin.as_uri() if as_url else origin, ref=ref)
        assert names(report) == [f"version {version}"], ref
        assert report.commit == git(origin, "rev-parse", f"{ref or 'main'}^{{commit}}")


def test_the_clone_is_shallow(origin):
    commit(origin, toy.suite(shallow='[ "$(git rev-list --count HEAD)" = 1 ]'))
    assert toy.check(origin.as_uri()).success


@pytest.mark.parametrize("as_url", [True, False])
@pytest.mark.parametrize("ref", ["nowhere", "abcdef12"])
def test_a_wrong_ref_is_named(origin, as_url, ref):
    report = toy.check(origin.as_uri() if as_url else origin, ref=ref)
    assert report.verdict == "setup-failed"
    assert f"no branch, tag or commit named {ref}" in report.failures[0].message


def test_a_ref_cannot_pose_as_an_option(origin):
    with pytest.raises(UsageError, match="not the name of a branch"):
        toy.check(origin.as_uri(), ref="--upload-pack=touch x")


def test_an_empty_repository_is_named(tmp_path):
    git(tmp_path, "init", "--bare", "empty.git")
    (failure,) = toy.check((tmp_path / "empty.git").as_uri()).failures
    assert "is empty" in failure.message


@pytest.fixture
def with_submodule(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "protocol.file.allow")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "always")
    commit(tmp_path / "data", {"cases.txt": "old"})
    root = tmp_path / "app"
    commit(root, toy.suite(reads="grep -q old data/cases.txt"))
    git(root, "submodule", "add", "../data", "data")
    commit(root, {})
    commit(tmp_path / "data", {"cases.txt": "new"})
    return root


def test_submodules_come_at_their_pinned_commit(with_submodule):
    assert toy.check(with_submodule.as_uri()).success
    assert toy.check(with_submodule).success


def test_a_submodule_that_a_folder_has_not_fetched_is_fetched(with_submodule, tmp_path):
    git(tmp_path, "clone", with_submodule.as_uri(), "plain")
    assert toy.check(tmp_path / "plain").success


def test_a_submodule_out_of_reach_is_a_warning(with_submodule, tmp_path):
    (tmp_path / "data").rename(tmp_path / "gone")
    report = toy.check(with_submodule.as_uri())
    assert report.failed == 1
    assert "The submodule data could not be fetched" in report.warnings[0]


def test_a_submodule_url_cannot_bring_in_another_repository(with_submodule, tmp_path):
    commit(tmp_path / "private", {"secret.txt": "canary"})
    modules = '[submodule "data"]\npath = data\nurl = ../private\n'
    commit(with_submodule, {".gitmodules": modules, **toy.suite(none="! ls .git/modules/*/HEAD")})
    assert toy.check(with_submodule.as_uri()).success


class PrivateFiles(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:hunter22').decode()}":
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        return self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def private_host(origin):
    commit(origin, toy.suite(hidden="! grep -r hunter2[2] .git"))
    git(origin, "update-server-info")
    handler = functools.partial(PrivateFiles, directory=origin)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_credentials_in_a_url_reach_git_and_nothing_else(private_host):
    report = toy.check(f"http://me:hunter22@{private_host}/.git")
    assert report.success
    assert "hunter22" not in repr(report)


def test_a_private_repository_does_not_prompt(private_host):
    (failure,) = toy.check(f"http://{private_host}/.git", timeout=20).failures
    assert failure.message.startswith("Could not clone")
    assert "credential" in failure.hint
