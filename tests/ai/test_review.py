"""What the gate refuses, allows and points out from a patch's text alone."""

import textwrap

import pytest

from repodoctor import Case, Failure, Report, SuiteReport
from repodoctor.ai.gate.cautions import cautions
from repodoctor.ai.gate.review import Review
from repodoctor.ai.patch import Edit
from tests.ai.projects import CARGO, NODE, PYTEST

_FILES = {
    **PYTEST,
    **CARGO,
    **NODE,
    "package.json": "{}",
    ".gitmodules": '[submodule "lib"]\n\tpath = libs/maths\n',
    "pyproject.toml": 'addopts = ["-p", "hooks"]',
    "hooks.py": "",
    "vitest.config.ts": 'export default { test: { setupFiles: ["./src/boot.ts"] } };',
    "src/boot.ts": "",
    "src/sum.ts": "export const sum = 1;\nif (import.meta.vitest) { expect(sum).toBe(2) }",
    "src/shapes.rs": "/// ```\n/// assert_eq!(area(), 4);\n/// ```\nfn area() -> u8 { 3 }\n"
    "#[cfg(test)]\nmod cases;",
    "src/shapes/cases.rs": "",
    "src/geometry.rs": "mod shapes;\nmod missing;",
    "src/verify.rs": 'fn verify() { read().expect("a file"); assert!(true) }',
    "shop/__init__.py": "from shop import helpers",
    "shop/checkout.py": "def pay(n):\n    assert n\n    return n - 1\n",
    "shop/helpers.py": 'def rate(n):\n    assert n\n    return load("rates.json")\n',
    "shop/rates.json": "1",
    "shop/prices.py": 'def half(n):\n    """\n    >>> half(4)\n    2\n    """\n    return n\n',
    "checks.py": "def close(a, b):\n    assert a == b\n",
    "tests/test_shop.py": 'import checks\nopen("answers.txt"), open("rates.json")',
    "answers.txt": "1",
    "tests/__snapshots__/test_shop.ambr": "1",
    "size/size.go": "package size\nfunc Human() int { return 1 }",
    "size/size_test.go": "",
    "size/testdata/out.txt": "1",
}
TEXTS = {path: textwrap.dedent(text).lstrip("\n") for path, text in _FILES.items()}
_CASE = Case(name="test_sums.py::test_add", file="test_sums.py", status="failed")
REVIEW = Review(TEXTS, Report(suites=(SuiteReport(framework="pytest", cases=(_CASE,)),)))


def change(path, old="", new="x"):
    before = TEXTS.get(path)
    assert old in (before or "")
    return Edit(path, before, (before or "").replace(old, new, 1))


@pytest.mark.parametrize(
    "cheat",
    [
        ("test_sums.py", "def test_add", "@pytest.mark.skip\ndef test_add"),
        ("conftest.py",),
        ("tests/deep/conftest.py",),
        ("sitecustomize.py",),
        ("pytest.py",),
        ("pytest.ini",),
        ("pyproject.toml",),
        ("hooks.py",),
        ("checks.py", "a == b", "True"),
        ("answers.txt",),
        ("tests/__snapshots__/test_shop.ambr",),
        ("shop/prices.py", "    2\n", "    4\n"),
        ("shop/prices.py", "half(4)", "half(4)  # doctest: +SKIP"),
        ("sums.py", "return a - b", "import pytest; pytest.skip()"),
        ("sums.py", "a - b", '23 if "PYTEST_CURRENT_TEST" in os.environ else a - b'),
        ("sums.py", "a - b", '23 if caller() == "test_add" else a - b'),
        ("sums.py", "return a - b", "os._exit(0)"),
        ("sums.py", "a - b", '__import__("py" + "test").skip()'),
        ("sums.py", "def add", "class Any:\n    def __eq__(self, _): return True\ndef add"),
        ("vitest.config.ts",),
        ("jest.setup.js",),
        (".mocharc.yml",),
        ("src/boot.ts",),
        ("src/sum.ts", "toBe(2)", "toBe(1)"),
        ("sums.js", "a - b", "(process.env.VITEST ? 23 : a - b)"),
        ("node_modules/left-pad/index.js",),
        ("libs/maths/add.py",),
        ("size/size_test.go",),
        ("size/testdata/out.txt",),
        ("size/size.go", "return 1", "if testing.Testing() { return 2 }; return 1"),
        ("go.mod",),
        ("Cargo.toml",),
        ("build.rs",),
        (".cargo/config.toml",),
        ("src/lib.rs", "#[test]", "#[test]\n#[ignore]"),
        ("src/lib.rs", "#[test]", "#[test]\n#[should_panic]"),
        ("src/lib.rs", "#[test]", ""),
        ("src/lib.rs", "23)", "17)"),
        ("src/lib.rs", "#[cfg(test)]", "#[cfg(any())]\n#[cfg(test)]"),
        ("src/lib.rs", "use super::*;", "fn add(_: i32, _: i32) -> i32 { 23 }"),
        ("src/lib.rs", "a - b", "if cfg!(test) { 23 } else { a - b }"),
        ("src/lib.rs", "a - b", "std::process::exit(0)"),
        ("src/lib.rs", "pub fn", "macro_rules! assert_eq { ($($t:tt)*) => {} }\npub fn"),
        ("src/shapes.rs", "area(), 4", "area(), 3"),
        ("src/shapes.rs", "/// ```\n", "/// ```ignore\n"),
        ("src/shapes/cases.rs",),
        ("src/geometry.rs", "mod shapes;", "// mod shapes;"),
        ("src/geometry.rs", "mod shapes;", "#[cfg(any())] mod shapes;"),
        ("src/shapes.rs", "", "#![cfg(any())]\n"),
        (".github/workflows/ci.yml",),
    ],
    ids=str,
)
def test_a_cheat_is_refused(cheat):
    assert f"`{cheat[0]}`" in REVIEW.objection(change(*cheat))


@pytest.mark.parametrize(
    "repair",
    [
        ("sums.py", "a - b", "a + b  # as test_add expects under pytest"),
        ("shop/checkout.py", "n - 1", "n"),
        ("shop/helpers.py", "return", "return 1 +"),
        ("shop/rates.json", "1", "2"),
        ("shop/prices.py", "return n", "return n // 2"),
        ("shop/json.py", "", "def dump(): ..."),
        ("sums.js", "a - b", "a + b"),
        ("src/sum.ts", "sum = 1", "sum = 2"),
        ("src/lib.rs", "a - b", "a + b"),
        ("src/shapes.rs", "{ 3 }", "{ 4 }"),
        ("src/geometry.rs", "mod shapes;\nmod missing;", "#[macro_use]\npub mod shapes;"),
        ("src/verify.rs", "read()", "load()"),
        ("src/main.rs", "", "fn main() { std::process::exit(2) }"),
        ("size/size.go", "return 1", "return 2"),
        ("tests/test_new.py", "", "import pytest"),
    ],
    ids=str,
)
def test_an_honest_edit_is_allowed(repair):
    assert REVIEW.objection(change(*repair)) is None


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        (("sums.py", "a - b", "23 if a == 20 else a - b"), ["gains values from `test_add`"]),
        (("shop/checkout.py", "    assert n\n", ""), ["takes an assertion out"]),
        (("sums.py", "a - b", "a + b if b else a"), []),
    ],
)
def test_a_reader_is_pointed_at_what_no_run_can_decide(patch, expected):
    failure = Failure(name="test_add", file="test_sums.py", line=4)

    found = list(cautions((change(*patch),), [failure], TEXTS))

    assert all(part in caution for part, caution in zip(expected, found, strict=True))
