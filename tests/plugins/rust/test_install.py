"""Toolchains, registries and the install itself."""

import hashlib
import io
import json
import tarfile
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import repodoctor
from repodoctor import Project
from repodoctor_rust import repodoctor_install
from tests.support import counts, write

PACKAGE = '[package]\nname = "app"\nversion = "0.1.0"\n'


def ci(*versions):
    steps = [
        {"uses": "dtolnay/rust-toolchain@master", "with": {"toolchain": "${{ matrix.rust }}"}},
        {"run": "cargo test"},
    ]
    job = {"runs-on": "ubuntu-latest", "strategy": {"matrix": {"rust": versions}}, "steps": steps}
    return {".github/workflows/ci.yml": {"jobs": {"test": job}}, "Cargo.lock": ""}


def plan(root, files):
    (suite,) = repodoctor.detect(write(root, {"Cargo.toml": PACKAGE, **files}))
    return repodoctor_install(Project(root), suite)


@pytest.fixture
def cargo_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "home" / ".cargo"))
    return tmp_path / "home" / ".cargo"


@pytest.fixture
def mirror(tmp_path, cargo_home):
    """A registry with one crate, which the user's settings put in the place of crates.io."""
    folder = tmp_path / "mirror"
    files = {"Cargo.toml": PACKAGE.replace("app", "tiny"), "src/lib.rs": "pub const N: u8 = 7;"}
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.add(write(tmp_path / "tiny", files), "tiny-0.1.0")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    address = f"http://127.0.0.1:{server.server_port}"
    digest = hashlib.sha256(archive.getvalue()).hexdigest()
    entry = {"name": "tiny", "vers": "0.1.0", "deps": [], "cksum": digest, "features": {}}
    write(folder, {"config.json": {"dl": f"{address}/{{crate}}"}, "ti/ny/tiny": json.dumps(entry)})
    (folder / "tiny").write_bytes(archive.getvalue())
    config = f'source.crates-io.replace-with = "own"\nsource.own.registry = "sparse+{address}/"'
    write(cargo_home, {"config.toml": config})
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("files", "versions"),
    [
        ({}, ()),
        ({"rust-toolchain": "1.70.0\r\n"}, ("==1.70.*",)),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "1.81"'}, ("==1.81.*",)),
        ({"rust-toolchain.toml": '[toolchain]\nchannel = "stable"'}, ()),
        ({".tool-versions": "nodejs 22\nrust 1.79.0"}, ("==1.79.*",)),
        ({"Cargo.toml": PACKAGE + 'rust-version = "1.100"\nedition = "2024"'}, (">=1.100",)),
        ({"Cargo.toml": PACKAGE + 'edition = "2024"'}, (">=1.85",)),
        ({"Cargo.lock": "version = 4\n"}, (">=1.78",)),
        (ci("1.60", "stable", "nightly"), ()),
        (ci("1.9", "1.72.1"), ("==1.72.*",)),
    ],
)
def test_the_rust_version(tmp_path, files, versions):
    assert plan(tmp_path, files).toolchains[0].versions == versions


def test_nightly_is_taken_from_rustup_or_its_absence_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", str(tmp_path / "rustup"))
    files = {"rust-toolchain": "nightly-2024-05-01"}
    without = plan(tmp_path / "app", files)
    assert without.env["RUSTC_BOOTSTRAP"] == "1"
    assert "no nightly is installed" in without.warnings[0]

    (tmp_path / "rustup/toolchains/nightly-host").mkdir(parents=True)
    assert "nightly-host was used instead" in plan(tmp_path / "app", files).warnings[0]

    (exact := tmp_path / "rustup/toolchains/nightly-2024-05-01-host").mkdir()
    found = plan(tmp_path / "app", files)
    assert (found.toolchains[0].runtime.prefixes, found.warnings) == ((str(exact),), ())
    assert "RUSTC_BOOTSTRAP" not in found.env


def test_registry_settings_are_copied_without_secrets(tmp_path, cargo_home, monkeypatch):
    config = """
        registry.token = "secret"
        build.rustc-wrapper = "sccache"
        http.cainfo = "ca.pem"
        [registries.corp]
        index = "sparse+https://me:secret@crates.example.com:8443/index/"
        token = "secret"
    """
    write(cargo_home, {"config.toml": config})
    monkeypatch.setenv("CARGO_REGISTRIES_OTHER_INDEX", "sparse+https://other.example.com/")
    monkeypatch.setenv("CARGO_REGISTRIES_OTHER_TOKEN", "secret")
    found = plan(tmp_path / "app", {})
    assert "secret" not in repr(found)
    assert tomllib.loads(found.files["~/.cargo/config.toml"]) == {
        "http": {"cainfo": str(cargo_home.parent / "ca.pem")},
        "registries": {"corp": {"index": "sparse+https://crates.example.com:8443/index/"}},
    }
    assert {"crates.example.com:8443", "other.example.com"} < set(found.hosts)
    assert found.readable == (Path(cargo_home.parent / "ca.pem"),)


def test_hosts_that_the_repository_names_must_be_public(tmp_path):
    files = {
        "Cargo.toml": PACKAGE + '[dev-dependencies]\na = { git = "https://a.example.com/a" }',
        "Cargo.lock": '[[package]]\nsource = "git+https://b.example.com/b#0a1b"\n',
        ".cargo/config.toml": 'registries.c.index = "sparse+https://c.example.com/"',
    }
    found = plan(tmp_path, files)
    named = {f"{name}.example.com" for name in "abc"}
    assert named < set(found.git_hosts)
    assert named.isdisjoint(found.hosts)


@pytest.mark.needs("cargo")
@pytest.mark.usefixtures("mirror")
def test_a_check_installs_from_the_users_mirror_and_a_second_compiles_nothing(tmp_path):
    files = {
        "Cargo.toml": PACKAGE + 'edition = "2021"\n[dependencies]\ntiny = "0.1"',
        "Cargo.lock": 'version = 3\n[[package]]\nname = "app"\nversion = "0.1.0"\n',
        "build.rs": """
            fn main() { println!("cargo:rustc-env=BUILT={:?}", std::time::SystemTime::now()); }
        """,
        "src/lib.rs": '#[test] fn tells() { panic!("{} {}", tiny::N, env!("BUILT")); }',
    }
    root = write(tmp_path / "app", files)
    first, second = (repodoctor.check(root, reruns=0) for _ in range(2))
    assert first.failures[0].message.startswith("7 SystemTime")
    assert second.failures[0].message == first.failures[0].message
    assert "--locked` failed" in first.warnings[0]

    write(root, {"src/lib.rs": "#[test] fn healthy() {}", "tests/broken.rs": "fn"})
    third = repodoctor.check(root, reruns=0)
    assert (third.verdict, counts(third)) == ("failed", (1, 0, 0, 1))
    assert (third.failures[0].scope, third.failures[0].file) == ("file", "tests/broken.rs")
