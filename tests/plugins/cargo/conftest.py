import pytest

from tests.support import write


@pytest.fixture(scope="module", autouse=True)
def _plain_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RUST_BACKTRACE", "RUSTC_BOOTSTRAP", "RUST_TEST_THREADS", "CARGO_TARGET_DIR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def crate(tmp_path_factory):
    """Writes a package named `app` in a folder of its own."""

    def make(files, manifest="", edition=2021):
        package = f'[package]\nname = "app"\nversion = "0.1.0"\nedition = "{edition}"\n{manifest}'
        return write(tmp_path_factory.mktemp("crate"), {"Cargo.toml": package, **files})

    return make
