"""The HTML report in headless Chromium."""

import shutil

import pytest

from helpers import EXAMPLES, HERE, SAMPLES, TRANSPOSE
from stalltree import export

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE = "<img src=x onerror=console.error(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, write):
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url.endswith("/report.html") or trouble.append(request.url))

    def opened(answer, **options):
        page.goto(write("report.html", export(answer, "html", **options)).as_uri())
        return page

    yield opened
    page.close()
    assert trouble == []


def run_of(names):
    request = HERE.read(TRANSPOSE)
    template = request.subjects.pop()
    for place, name in enumerate(names):
        request.subjects.append(template)
        subject = request.subjects[-1]
        subject.id, subject.name, subject.total_ns = str(place), name, 1e6 * (len(names) - place)
    return request


def listed(page):
    return page.locator("#subjects tbody tr:visible a").all_inner_texts()


def test_sort_search_and_open(show):
    page = show(HERE.diagnose(run_of(["b", HOSTILE, "a"])))
    assert listed(page) == ["b", HOSTILE, "a"]
    page.get_by_role("button", name="Name").press("Enter")
    assert listed(page) == [HOSTILE, "a", "b"]
    page.get_by_role("button", name="Time").click()
    page.get_by_role("button", name="Time").click()
    assert listed(page) == ["a", HOSTILE, "b"]
    page.get_by_label("Search").fill("ONERROR")
    assert listed(page) == [HOSTILE]
    page.get_by_role("link", name=HOSTILE).press("Enter")
    subject = page.locator(".subject:visible")
    assert (page.url.endswith("#id-1"), subject.locator(".name code").inner_text()) == (True, HOSTILE)
    assert (page.locator("img").count(), page.locator("#overview").is_visible()) == (0, False)
    assert HOSTILE in subject.locator("svg text").all_text_contents()


def test_zoom_pan_hover_and_theme(show):
    page = show(HERE.diagnose(HERE.read(TRANSPOSE)))
    view, svg = page.locator(".view"), page.locator(".view svg")
    width = svg.bounding_box()["width"]
    view.press("+")
    page.get_by_label("Zoom in").click()
    assert svg.bounding_box()["width"] == pytest.approx(width * 1.25**2, rel=0.01)
    view.hover()
    page.mouse.down()
    page.mouse.move(100, page.viewport_size["height"] / 2, steps=3)
    assert view.evaluate("view => view.scrollLeft") > 0
    assert "from sm__inst_executed.avg.per_cycle_active" in svg.inner_html()
    page.get_by_role("button", name="Light or dark").click()
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"


def test_a_large_run_draws_the_costliest_and_says_how_to_get_the_rest(show):
    page = show(HERE.diagnose(run_of([f"k{n}" for n in range(60)])), top=5)
    assert (page.locator("#overview .view svg").count(), page.locator(".subject .view svg").count()) == (1, 5)
    page.get_by_role("link", name="k59", exact=True).click()
    assert "--select 59" in page.locator(".subject:visible").inner_text()


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_family_and_its_diff_open_on_the_verdict(sample, show):
    request = HERE.read(EXAMPLES / sample)
    answer, change = HERE.diagnose(request), HERE.diff(request, request)
    assert show(answer).locator("h1:visible").inner_text() == (answer.summary.verdict or answer.diagnoses[0].verdict)
    assert show(change).locator("h1:visible").inner_text() == change.verdict


def test_a_roofline_where_the_facts_allow(show):
    assert (
        show(HERE.diagnose(HERE.read(EXAMPLES / "attention.mlir", select="1"))).locator(".roofline .timed").count() == 1
    )
