import time

import pytest
from attrs import evolve

from repodoctor import Category, Kind, Role, Rule, Scope
from repodoctor_rules.loading import table

each_rule = pytest.mark.parametrize("rule", table(), ids=lambda rule: rule.name)

# What the examples of the rules that only a repository can confirm refer to.
REPOSITORY = {
    ".gitattributes": "*.png filter=lfs diff=lfs merge=lfs -text",
    ".gitmodules": '[submodule "engine"]\n\tpath = extern/engine\n',
    "assets/pointer.png": "version https://git-lfs.github.com/spec/v1\n",
    "assets/real.png": "PNG",
}
CIRCUMSTANCES = {
    "lfs-pointer-in-the-repository": {"files": REPOSITORY},
    "path-in-an-empty-submodule": {"files": REPOSITORY},
    "bad-manifest": {"scope": Scope.SETUP},
    "no-git-history": {"scope": Scope.SETUP},
}


@each_rule
def test_a_rule_is_valid(rule):
    assert isinstance(evolve(rule, lazy=False), Rule)
    assert (rule.kind == Kind.ENVIRONMENTAL) == (rule.category is not None)


@each_rule
def test_a_rule_decides_its_example(rule, judge):
    circumstances = CIRCUMSTANCES.get(rule.name, {})
    found = judge(rule.example, **circumstances)
    others = [other for other in table() if other is not rule]

    assert (found.kind, found.category) == (rule.kind, rule.category)
    # A wrapper shows its worth on its counter-example, where the error inside decides.
    text = rule.counter_example if rule.role == Role.WRAPPER else rule.example
    assert judge(text, **circumstances) != judge(text, rules=others, **circumstances)
    assert "…" not in found.hint
    assert not found.proved


@each_rule
def test_a_counter_example_gets_another_verdict(rule, judge):
    found = judge(rule.counter_example, **CIRCUMSTANCES.get(rule.name, {}))

    assert rule.counter_example
    assert found.kind != rule.kind


def test_names_are_unique_and_every_category_has_a_rule():
    flaky = {Category.RANDOM, Category.ORDER, Category.CLOCK}

    assert len({rule.name for rule in table()}) == len(table())
    assert {rule.category for rule in table()} == {None, *Category} - flaky
    assert {rule.role for rule in table()} == set(Role)


@pytest.mark.parametrize("unit", ["a", "A_", "a.", "/a", " ", "at (", "1:", "got ", "'", "E  \n"])
def test_no_pattern_is_slow_on_a_huge_repetitive_text(unit, judge):
    triggers = "\n".join(rule.example.replace("Assert", "") for rule in table()[5::4])
    line = (unit * 1000)[:990] + "\n"
    text = f"Error: x\n{line * 50_000}{triggers}"

    start = time.process_time()
    judge(text, scope=Scope.SETUP)
    judge(f"Error: x\n{line * 100}")

    assert time.process_time() - start < 10
