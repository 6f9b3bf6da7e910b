import os

import pytest

from repodoctor import Project, SetupError
from tests.support import write


def test_only_the_projects_own_files_are_found(tmp_path):
    aside = ["examples/a", "node_modules/a", "vendor/a", ".cache", "env", "sub", "tests/data"]
    files = {f"{folder}/go.mod": "" for folder in [*aside, "x/y", "tests", "."]}
    files |= {"env/pyvenv.cfg": "", ".gitmodules": '[submodule "s"]\n\tpath = sub\n'}
    assert Project(write(tmp_path, files)).manifests("*.mod") == [
        "go.mod",
        "tests/go.mod",
        "x/y/go.mod",
    ]


def test_links_out_and_pipes_count_as_absent(tmp_path):
    root = write(tmp_path, {"private": "canary", "app/real": "text"}) / "app"
    (root / "out").symlink_to(tmp_path / "private")
    (root / "in").symlink_to("real")
    (root / "loop").symlink_to("loop")
    os.mkfifo(root / "pipe")
    project = Project(root)
    assert [project.read_text(name) for name in ("out", "../private", "pipe", "loop")] == [""] * 4
    assert project.read_text("in") == "text"


def test_a_bom_and_crlf_make_no_difference(tmp_path):
    (tmp_path / "a").write_bytes('\ufeff{\r\n"a": "é"}\r\n'.encode())
    assert Project(tmp_path).read_json("a") == {"a": "é"}


def test_yaml_versions_stay_text(tmp_path):
    assert Project(write(tmp_path, {"a": "on: [3.10]"})).read_yaml("a") == {"on": ["3.10"]}


@pytest.mark.parametrize("language", ["json", "toml", "yaml"])
@pytest.mark.parametrize("text", ["{oops", "[1]]", "[" * 100_000], ids=["syntax", "end", "depth"])
def test_a_malformed_file_is_named(tmp_path, language, text):
    project = Project(write(tmp_path, {"file": text}))
    with pytest.raises(SetupError, match=f"file is not valid {language.upper()}"):
        getattr(project, f"read_{language}")("file")


def test_the_files_under_a_folder_are_not_those_of_its_namesakes(tmp_path):
    names = ["a-b/x", "a.txt", "a/b/y", "a/x", "a0", "ab/x"]
    project = Project(write(tmp_path, dict.fromkeys(names, "")))

    assert (project.under("a"), project.under(".")) == (("a/b/y", "a/x"), tuple(names))
