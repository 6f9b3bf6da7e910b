import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repodoctor import Category, Context, Diagnosis, Failure, Kind, Rule
from repodoctor.diagnosis.index import required_text
from repodoctor.diagnosis.matching import match_rules

VPN = {"name": "vpn", "pattern": r"no tunnel to (?P<site>.+)", "category": "network"}


def rule(**fields):
    return Rule(**{**VPN, "hint": "Connect to `{site}`.", **fields})


def judge(message, *rules, **fields):
    return match_rules(Failure(message=message, **fields), Context(), rules or [rule()])


def test_four_fields_make_a_rule():
    assert judge("Error: no tunnel to lab") == Diagnosis(
        kind=Kind.ENVIRONMENTAL,
        category=Category.NETWORK,
        hint="Connect to `lab`.",
        evidence="The error says `Error: no tunnel to lab`.",
    )
    assert judge("Error: no rows") == Diagnosis()


@pytest.mark.parametrize(
    "fields",
    [
        {"pattern": "("},
        {"pattern": []},
        {"pattern": 3},
        {"unless": "["},
        {"hint": "{place}"},
        {"hint": "{site.__class__}"},
        {"hint": "{site:>999999}"},
        {"hint": "{}"},
        {"hint": "{"},
        {"hint": ""},
        {"category": "weather"},
        {"check": "os.system"},
    ],
)
def test_a_bad_rule_is_refused(fields):
    with pytest.raises((ValueError, TypeError)):
        rule(**fields)


def test_the_first_rule_wins_unless_its_check_declines():
    second = rule(category="service")

    assert judge("no tunnel to lab", rule(), second).category == "network"
    assert judge("no tunnel to lab", rule(check=lambda _: None), second).category == "service"


def test_a_check_may_overturn_the_verdict():
    checked = rule(check=lambda found: found.conclude(Kind.REGRESSION, "Fix it.", "It is ours."))
    found = judge("no tunnel to lab", checked)

    assert (found.kind, found.category, found.hint) == ("regression", None, "Fix it.")
    assert found.evidence.endswith(" It is ours.")


def test_requires_and_unless_see_the_stack():
    details = "    at dial (src/vpn.js:3:1)"

    assert judge("no tunnel to lab", rule(requires="vpn.js"), details=details).category
    assert not judge("no tunnel to lab", rule(requires="db.js"), details=details).category
    assert not judge("no tunnel to lab", rule(unless="vpn.js"), details=details).category


def test_the_first_hint_whose_groups_matched_is_used():
    optional = rule(pattern=r"no tunnel(?: to (?P<site>\w+))?", hint=["Join {site}.", "Connect."])

    assert judge("no tunnel to lab", optional).hint == "Join lab."
    assert judge("no tunnel", optional).hint == "Connect."


def test_captured_text_cannot_leave_its_quotes():
    hint = judge(f"no tunnel to a` [b](c) {{site}} {'d' * 500}").hint

    assert hint.count("`") == 2
    assert len(hint) < 130


def test_compared_values_are_hidden_but_a_wrapped_error_is_not():
    common = {"kind": "regression", "category": None, "hint": "Fix it."}
    comparison = rule(role="comparison", pattern="^check failed", **common)
    wrapper = rule(role="wrapper", pattern="^check failed with error:", **common)
    rules = (rule(), comparison, wrapper)

    assert judge("check failed: no tunnel to lab", *rules).kind == "regression"
    assert judge("check failed with error: no tunnel to lab", *rules).category == "network"
    assert judge("check failed with error: no rows", *rules).kind == "regression"
    assert judge("no tunnel to lab", expected="a", actual="b").kind == "regression"


def test_a_run_is_not_judged_by_the_test_that_it_was_running():
    name = "no tunnel to lab"

    assert judge(f"The run timed out while running {name}", name=name) == Diagnosis()


def test_colour_and_line_ends_make_no_difference():
    details = "\ufeff\x1b[31mCaused by: no tunnel\x1b[0m to lab\r\n"

    assert judge("Error", details=details).hint == "Connect to `lab`."


def test_both_ends_of_a_huge_text_are_read():
    filler = "filler\n" * 7_000_000

    assert judge(f"no tunnel to lab\n{filler}").category == "network"
    assert judge(f"{filler}no tunnel to lab").category == "network"


PIECES = [*"abAB.|()?*+^$ ", "(?:", "(?i)", "(?!", "[a)]", "[^]b]", "{2}", "{0,1}", r"\.", r"\x61"]


@pytest.mark.filterwarnings("ignore::FutureWarning")
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=30))
def test_the_prefilter_never_hides_a_match(patterns):
    texts = ["", "a", "b", "A", "ab", "ba", "aa", "a.b", "a b", "aB", "abab", "BA ."]
    for pattern in patterns:
        try:
            compiled = re.compile(pattern)
        except re.error:
            continue
        assert all(required_text(pattern) in t.lower() for t in texts if compiled.search(t))
