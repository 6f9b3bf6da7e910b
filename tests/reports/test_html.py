"""The pages of a report and of a batch, in headless Chromium."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from repodoctor import Case, Doctor, Failure, Report, SuiteReport
from repodoctor.batch.formats import FORMATS
from repodoctor.batch.summary import Row, Summary
from repodoctor.batch.targets import Target
from repodoctor.model.report import Changes, Explanation, Hypothesis, StepReport

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.xdist_group("chromium")]

MARKUP = "</title></script></pre><img src=x onerror=alert(1)>\"'><!-- &amp; `<iframe>`"
OUTER = "section > .list > details:visible"
WRONG_TOTAL = Failure(
    name="adds up",
    file="cart.test.js",
    line=4,
    message="AssertionError: totals differ",
    expected="{\n  total: 1800,\n  tax: 0\n}",
    actual="{\n  total: 1990,\n  tax: 0\n}",
    kind="regression",
)
NO_DATABASE = Failure(
    name="saves",
    message="ECONNREFUSED",
    kind="environmental",
    category="service",
    proved=True,
    evidence="It passes once PostgreSQL runs.",
    hint="Start PostgreSQL.",
)


def report_of(*failures, cases=(), **fields):
    counts = {"passed": 6, "failed": len(failures)}
    suite = SuiteReport(framework="toy", command="toy", duration=2, cases=cases, **counts)
    return Report(**{"source": "shop", "suites": (suite,), "failures": failures, **fields})


def batch_of(reports):
    return Summary([Row(Target.of(name), report) for name, report in reports.items()])


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It must fetch nothing else, and cause no error."""
    file, troubles = tmp_path / "page.html", []

    def visit(shown, **options):
        is_batch = isinstance(shown, Summary)
        html = FORMATS["html"](shown) if is_batch else Doctor().render(shown, "html")
        file.write_text(html, encoding="utf-8")
        page = stack.enter_context(browser.new_page(**options))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda sent: sent.url == file.as_uri() or troubles.append(sent))
        page.goto(file.as_uri(), timeout=120_000)
        return page

    with ExitStack() as stack:
        yield visit
    assert troubles == []


def test_a_report_shows_its_verdict_causes_and_times(visit):
    cases = [Case(name=f"takes {n}", status="passed", duration=n) for n in (0.001, 0.25, 1.5)]
    steps = (StepReport(command="npm ci", duration=7),)
    page = visit(report_of(NO_DATABASE, WRONG_TOTAL, cases=cases, steps=steps, duration=10))

    assert page.locator("h1").inner_text() == "Failed"
    passed, *failed = (part.bounding_box()["width"] for part in page.locator(".bar > *").all())
    assert failed == pytest.approx([passed / 6] * 2, abs=1)
    assert page.locator("mark:visible").all_inner_texts() == ["1800", "1990"]
    assert page.locator(".times th").all_inner_texts() == [
        *("npm ci", "toy", "Copying, reruns and diagnosis"),
        *("takes 1.5", "takes 0.25"),
    ]

    evidence = page.get_by_text(NO_DATABASE.evidence)
    expect(evidence).to_be_hidden()
    page.locator("summary", has_text="saves").click()
    expect(evidence).to_be_visible()

    page.get_by_label("Outcome").select_option("Environmental")
    expect(page.locator(f"{OUTER} > summary > b")).to_have_text(["saves"])
    page.get_by_label("Filter").fill("CART.test")
    expect(page.locator("output")).to_have_text("Causes: 0 of 2")
    page.get_by_label("Outcome").select_option("All")
    expect(page.locator(f"{OUTER} > summary > b")).to_have_text(["adds up"])


def test_it_is_whole_without_scripts_and_fits_a_phone(visit):
    long = Failure(name="x" * 400, message="y" * 400, details="z" * 400, rerun="w" * 400)
    report = report_of(long, NO_DATABASE)
    page = visit(report, java_script_enabled=False, viewport={"width": 360, "height": 640})

    assert page.locator(OUTER).count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_stays_text(visit):
    texts = "name file message details expected actual output evidence hint rerun polluter"
    failure = Failure(**dict.fromkeys(texts.split(), MARKUP), kind="environmental", suite=0)
    guess = Hypothesis(test=MARKUP, cause=MARKUP, file=MARKUP)
    report = report_of(
        failure,
        failure,
        source=MARKUP,
        cases=(Case(name=MARKUP, status="failed", duration=1),),
        steps=(StepReport(command=MARKUP, directory=MARKUP, origin=MARKUP, outcome=MARKUP),),
        changes=Changes(fixed=(MARKUP,), removed=(MARKUP,)),
        explanation=Explanation(model=MARKUP, summary=MARKUP, hypotheses=(guess,)),
        warnings=(MARKUP,),
        not_run=(MARKUP,),
    )

    for shown in (report, batch_of({MARKUP: report})):
        page = visit(shown)
        assert page.locator("img, iframe, body script, [onerror]").count() == 0
        assert page.locator(f"{OUTER} > summary > b").inner_text().startswith(MARKUP)


def test_any_of_ten_thousand_failures_can_be_found(visit):
    def failure(n):
        message = "KeyError: 'shared'" if n % 2 else f"ValueError: {n}"
        return Failure(name=f"test_{n:05}", message=message, details="frame\n" * 300)

    page = visit(report_of(*map(failure, range(10_000))))

    expect(page.locator("output")).to_have_text("Causes: 5,001")
    assert page.locator(".shown").count() == 100
    page.locator("section > button").click()
    assert page.locator("section > .list > .shown").count() == 100
    for name in ("test_09998", "test_09999"):
        page.locator("input").fill(name)
        assert page.locator(".shown > summary > b", has_text=name).is_visible()
        assert page.locator("output").inner_text() == "Causes: 1 of 5,001"


def test_a_batch_ranks_causes_and_filters_repositories(visit):
    uncloned = Failure(scope="setup", name="set-up", message="Repository not found")
    reports = {
        "green": report_of(),
        "gone": Report(failures=(uncloned,)),
        "shop": report_of(WRONG_TOTAL, NO_DATABASE),
        "blog": report_of(NO_DATABASE),
    }
    page = visit(batch_of(reports))

    assert page.locator("h1").inner_text() == "1 of 4 passed"
    commonest = page.locator("section > details > summary").first
    expect(commonest).to_have_text(
        "Environment (service) 2 repositories, 2 failures Start PostgreSQL."
    )
    names = page.locator(f"{OUTER} > summary > b")
    expect(names).to_have_text(["shop", "blog", "gone", "green"])
    expect(page.locator(f"{OUTER} > summary").nth(2)).to_contain_text("Repository not found")
    page.get_by_label("Filter").fill("totals differ")
    expect(names).to_have_text(["shop"])
    expect(page.locator(".list .list summary > b:visible")).to_have_text(["adds up"])
