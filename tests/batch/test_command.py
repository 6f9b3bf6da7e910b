"""`repodoctor batch`."""

import json
import signal
from subprocess import PIPE

import pytest

from repodoctor.cli import main
from tests.batch.projects import FAILS, PASSES, files, project, running, wait_for
from tests.support import REPODOCTOR, cli, commit, git, write


def test_bad_repositories_never_stop_the_rest(tmp_path):
    commit(tmp_path / "shop", files(FAILS))
    git(tmp_path / "shop", "tag", "v1")
    commit(tmp_path / "shop", files(PASSES))
    project(tmp_path / "my app")
    write(tmp_path, {"broken/repodoctor.toml": "= =", "empty/README": ""})
    listing = f"""
        # An audit
        nowhere
        broken

        shop  v1  # the last release
        {(tmp_path / "shop").as_uri()}
        shop --upload-pack=x
        my app
        empty
        ./empty/
    """

    done = cli("batch", "-", "--out=out", "--format=json", input=listing, cwd=tmp_path)

    rows = json.loads(done.stdout)["repositories"]
    verdicts = "setup-failed setup-failed failed passed setup-failed passed no-tests"
    assert (done.returncode, [row["verdict"] for row in rows]) == (3, verdicts.split())
    saved = {file.name: json.loads(file.read_text()) for file in (tmp_path / "out").iterdir()}
    assert {name: report["verdict"] for name, report in saved.items()} == {
        row["report"]: row["verdict"] for row in rows
    }
    assert rows[2]["commit"] == git(tmp_path / "shop", "rev-parse", "v1")
    assert "[7/7]" in done.stderr
    assert "nowhere: Set-up failed: nowhere is neither a folder nor a git URL" in done.stderr


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)]
)
def test_a_stopped_batch_resumes(tmp_path, gate, stop, status):
    sources = [gate.project("a", is_held=False), *map(gate.project, "bcd")]
    write(tmp_path, {"list": "\n".join(map(str, sources))})
    arguments = ("batch", tmp_path / "list", "--out", tmp_path / "out", "--sandbox=none")

    with running(*REPODOCTOR, *arguments, "--jobs=2", stderr=PIPE) as batch:
        wait_for(lambda: gate.started == ["a", "b", "c"])
        batch.send_signal(stop)
        assert batch.wait(60) == status
    assert [file.name[0] for file in (tmp_path / "out").iterdir()] == ["a"]

    gate.open()
    done = cli(*arguments)

    assert (done.returncode, gate.started) == (0, ["a", "b", "b", "c", "c", "d"])
    assert "1 done, 3 to check" in done.stderr
    assert "4 of 4 passed" in done.stdout


@pytest.mark.parametrize(
    ("content", "flags", "complaint"),
    [
        (None, (), "cannot read list"),
        (b"# nothing\n\n", (), "lists no repository"),
        (b"a\nb c d\n", (), "line 2 of list"),
        ("a".encode("utf-16"), (), "not UTF-8"),
        (b"a", ("--jobs=0",), "1 or more"),
        (b"a", ("--out=list",), "cannot make the folder"),
        (b"a", ("--sandbox=typo",), "no sandbox named"),
        (b"a", ("--service=typo",), "no plugin provides"),
        (b"a", ("--timeout=soon",), "timeout is not valid"),
    ],
)
def test_wrong_usage_gets_one_message_and_no_report(
    tmp_path, monkeypatch, capsys, content, flags, complaint
):
    monkeypatch.chdir(tmp_path)
    if content:
        (tmp_path / "list").write_bytes(content)

    assert main(["batch", "list", "--out=out", *flags]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert list(tmp_path.glob("out/*")) == []
