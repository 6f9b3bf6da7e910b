import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from repodoctor import Failure, Report, SuiteReport
from repodoctor.model.report import Changes, StepReport
from repodoctor.reports.markdown import render


def report_of(*failures, **fields):
    suite = SuiteReport(framework="toy", command="toy", passed=3, failed=len(failures))
    return Report(source="shop", suites=(suite,), failures=failures, **fields)


def test_a_usual_report():
    refused = {"kind": "environmental", "category": "service", "hint": "Start `db`.", "suite": 0}
    report = report_of(
        Failure(name="saves", message="refused", **refused),
        Failure(name="loads", message="refused again", **refused),
        Failure(
            name="adds",
            file="sum.toy",
            line=7,
            message="AssertionError",
            expected="4",
            actual="5",
            kind="regression",
            proved=True,
            evidence="It passed on the base.",
            rerun="toy adds",
            suite=0,
        ),
        commit="0123456789abcdef",
        not_run=("lint",),
    )
    assert render(report) == USUAL


USUAL = """\
# repodoctor report

**Repo:** `shop` at `0123456789`

**Verdict:** Failed: 3 passed, 3 failed. 1 is a regression; \
2 look like environment problems.

## Failures

### 1. `adds`

- **Proved to be a regression.** It passed on the base.
- **Suite:** toy, at `sum.toy:7`
- **Error:** `AssertionError`
- **Expected:** `4` **Actual:** `5`

### 2. `saves` and 1 more

- **Looks like an environment problem (service).**
- **Suite:** toy
- **Error:** `refused`
- **Same cause:** `loads`

## Suggested next steps

1. Fix `adds`.
   ```sh
   toy adds
   ```
2. Start `db`. This affects 2 failures.

<details><summary>What ran, and what did not</summary>

- `toy`: 3 passed, 3 failed

Not run:

- `lint`

</details>
"""


def test_many_failures_of_one_cause_are_one_entry():
    same = [Failure(name=f"t{n}", message=f"KeyError at 0x{n:012x}") for n in range(355)]
    text = render(report_of(*same))
    assert text.count("###") == 1
    assert len(text.splitlines()) < 30


def test_like_assertions_in_different_places_stay_apart():
    failures = [Failure(name="t", file="f", line=n, message="assert False") for n in (1, 2)]
    assert render(report_of(*failures)).count("###") == 2


def test_a_huge_report_fits_a_github_comment():
    lines = "\n".join(["x" * 300] * 50)
    failures = [Failure(name=f"{n}" * 99, message=f"{n}\n{lines}") for n in range(5000)]
    assert len(render(report_of(*failures))) < 65_536


PIECES = ["`", "```", "\n", "\r", " ", "    ", "|", "<b>", "</details>", "@someone", "# ", "[a](b)"]
PIECES += ["**", "_", "\\", "![", "http://a.example", "#12", "a", "- ", "1. ", "~~~", "&lt;", "> "]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_a_strangers_text_stays_text(text):
    def tokens(text):
        words = dict.fromkeys(("name", "file", "hint", "evidence", "rerun", "details"), f"x{text}")
        failures = (
            Failure(**words, message=f"x{text}\nx{text}", kind="environmental", suite=0),
            Failure(**words, message="y", expected=f"x{text}\n", actual=f"x{text}\n"),
        )
        report = report_of(
            *failures,
            warnings=(f"{text}x",),
            not_run=(text,),
            steps=(StepReport(command=text, directory=f"x{text}", origin=f"x{text}"),),
            changes=Changes(fixed=(text,)),
        )
        blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(render(report))
        return [inner for block in blocks for inner in block.children or [block]]

    def structure(text):
        return [
            t.type for t in tokens(text) if t.type not in ("text", "code_inline", "text_special")
        ]

    assert structure(text) == structure("plain")
    assert not [
        t for t in tokens(text) if t.type == "text" and re.search(r"@\w|://|#\d", t.content)
    ]
