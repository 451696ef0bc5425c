"""The report in real headless Chromium."""

import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, execute, need

AXE = Path(os.environ.get("AXE_CORE", ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"))
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    need(program, "Chromium is not on PATH, and CHROMIUM is not set")
    need(find_spec("playwright"), "playwright is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(params=["default_run", "penguins_run", "awkward_run"])
def report(request):
    return request.getfixturevalue(request.param) / "report.html"


@pytest.fixture(params=[375, 1440])
def page(request, browser, report):
    page = browser.new_page(viewport={"width": request.param, "height": 900})
    page.events = []
    page.on("request", lambda r: r.url.startswith("data:") or page.events.append(r.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: page.events.append(str(message)))
    page.goto(report.as_uri())
    yield page
    page.close()


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")


def test_the_page(page, report):
    assert page.events == [report.as_uri()]
    assert page.locator("details[open]").count() == 0
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    ids = page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)")
    links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
    assert len(set(ids)) == len(ids) and len(links) > 15 and set(links) <= set(ids)
    images = page.eval_on_selector_all("img", "all => all.map(i => [i.alt, i.naturalWidth])")
    assert len({alt for alt, width in images if len(alt) > 40 and width}) == len(images) > 20
    assert page.locator("math").count() > 10
    prose = " ".join(page.locator("main p:not(.said), math").all_text_contents())
    assert not re.search(r"\$|\\[a-z]", prose)


def test_the_first_screen_has_the_verdict_and_the_contents_stay_at_hand(page):
    for part in (".about", ".verdict", "header img"):
        box = page.locator(part).bounding_box()
        assert box["height"] > 0 and box["y"] + box["height"] < 900
    page.evaluate("scrollTo(0, 9000)")
    assert any(0 < a.bounding_box()["y"] < 900 for a in page.locator("nav a:visible").all())


def test_accessibility(page):
    need(AXE.exists(), "axe-core is not installed: npm install --prefix .venv/axe axe-core")
    unfold(page)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
    assert [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ] == []


def test_printing_cuts_no_figure(browser, report, tmp_path):
    need(shutil.which("pdfimages"), "pdfimages (poppler-utils) is not installed")
    page = browser.new_page()
    page.goto(report.as_uri())
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    # A figure that is cut by a page break is placed on both pages, and so is listed twice.
    listing = execute(["pdfimages", "-list", tmp_path / "report.pdf"]).stdout
    assert (
        len(re.findall(r"^ *\d+ +\d+ image", listing, re.MULTILINE)) == page.locator("img").count()
    )
