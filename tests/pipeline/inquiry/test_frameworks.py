"""Reruns, the search for a polluter and the baseline, with each of the six real runners."""

import pytest

import repodoctor
from tests.support import commit, failure, write

# `once` fails until it finds its mark in the home folder, which outlasts a run.
JAVASCRIPT = """
    const mark = os.homedir() + '/mark';
    let dirty = false;
    describe('shop', () => {
      it('a_fine', () => {});
      it('b_polluter', () => { dirty = true; });
      it('c_fine', () => {});
      it('d_victim', () => { assert.equal(dirty, false); });
      it('e_old', () => { assert.equal(1, 2); });
      it('f_new', () => { assert.equal(VERSION, 1); });
      it('g_once', () => { assert.ok(fs.existsSync(mark) || fs.writeFileSync(mark, '')); });
    });
"""
REQUIRES = "const assert = require('assert'), fs = require('fs'), os = require('os');"
IMPORTS = "import assert from 'assert'; import fs from 'fs'; import os from 'os';"
PYTHON = """
    from pathlib import Path
    dirty = []
    def test_a_fine(): pass
    def test_b_polluter(): dirty.append(1)
    def test_c_fine(): pass
    def test_d_victim(): assert not dirty
    def test_e_old(): assert 1 == 2
    def test_f_new(): assert VERSION == 1
    def test_g_once(): assert (Path.home() / "mark").exists() or (Path.home() / "mark").touch()
"""
GO = """
    package shop
    import ("os"; "testing")
    var dirty bool
    func Test_a_fine(t *testing.T) {}
    func Test_b_polluter(t *testing.T) { dirty = true }
    func Test_c_fine(t *testing.T) {}
    func Test_d_victim(t *testing.T) { if dirty { t.Error("got dirty, want clean") } }
    func Test_e_old(t *testing.T) { t.Error("got 1, want 2") }
    func Test_f_new(t *testing.T) { if VERSION > 1 { t.Error("got 2, want 1") } }
    func Test_g_once(t *testing.T) {
        if os.Mkdir(os.Getenv("HOME")+"/mark", 0o700) == nil { t.Error("got none, want a mark") }
    }
"""
RUST = """
    #![cfg(test)]
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static DIRTY: AtomicBool = AtomicBool::new(false);
    #[test] fn a_fine() {}
    #[test] fn b_polluter() { DIRTY.store(true, SeqCst) }
    #[test] fn c_fine() {}
    #[test] fn d_victim() {
        std::thread::sleep(std::time::Duration::from_millis(200));
        assert!(!DIRTY.load(SeqCst))
    }
    #[test] fn e_old() { assert_eq!(1, 2) }
    #[test] fn f_new() { assert_eq!(VERSION, 1) }
    #[test] fn g_once() { assert!(std::fs::create_dir(env!("HOME").to_owned() + "/mark").is_err()) }
"""
CARGO_TOML = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'


def node(framework, version, script, file, header):
    package = {"scripts": {"test": script}, "devDependencies": {framework: version}}
    files = ({"package.json": package}, file, f"    {header}{JAVASCRIPT}")
    return pytest.param(*files, id=framework, marks=pytest.mark.needs("npm"))


PROJECTS = [
    node("vitest", "^3", "vitest run --globals", "shop.test.mjs", IMPORTS),
    node("jest", "^29", "jest", "shop.test.js", REQUIRES),
    node("mocha", "^11", "mocha", "test/shop.js", REQUIRES),
    pytest.param({"requirements.txt": "pytest"}, "test_shop.py", PYTHON, id="pytest"),
    pytest.param(
        {"go.mod": "module shop"}, "shop_test.go", GO, id="go", marks=pytest.mark.needs("go")
    ),
    pytest.param(
        {"Cargo.toml": CARGO_TOML}, "src/lib.rs", RUST, id="cargo", marks=pytest.mark.needs("cargo")
    ),
]


@pytest.mark.parametrize(("manifest", "file", "tests"), PROJECTS)
def test_each_failure_gets_its_own_verdict(tmp_path, manifest, file, tests):
    commit(tmp_path, {**manifest, file: tests.replace("VERSION", "1")})
    write(tmp_path, {file: tests.replace("VERSION", "2")})

    doctor = repodoctor.Doctor(disable=["experiments"])
    report = doctor.check(tmp_path, base="HEAD", reruns=2, budget=600)

    def verdict(name):
        found = failure(report, name)
        return found.kind, found.category, found.proved, found.baseline

    assert (report.passed, report.failed) == (3, 4)
    assert verdict("f_new") == ("regression", None, True, "new")
    assert verdict("e_old") == ("regression", None, False, "preexisting")
    assert verdict("g_once") == ("flaky", "random", True, "preexisting")
    assert verdict("d_victim") == ("flaky", "order", True, "preexisting")
    assert "b_polluter" in failure(report, "d_victim").polluter
