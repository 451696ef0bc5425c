"""The report in real headless Chromium: on a phone, on a desk and on paper."""

import os
import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from report import samples
from report.samples import cell, figure, losses, png, said, sweep, table, text
from support import NOTEBOOKS, REPORT_NOTEBOOK, ROOT, execute, need

from featurebook.command.report.page import render_report
from featurebook.command.requests import Options, Request
from featurebook.command.sweep.page import render_index
from featurebook.parameters import Settings

pytestmark = pytest.mark.slow

AXE = Path(os.environ.get("AXE_CORE", ROOT / ".venv/axe/node_modules/axe-core/axe.min.js"))
PHONE = 375
DESK = 1440
HEIGHT = 900
LONG_NAME = "average_daily_balance_of_the_current_account_" + "x" * 60
NUMBERS = ["528.8", "-1.234e+06", "3.142e-09", "12,345,678", "99.99%", "-0.0001234"]
SOLUTION = "<details><summary>Solution</summary>\n\nAnswer {0}.\n\n</details>"


@pytest.fixture
def visit(browser):
    """Open a file at some width. `page.events` lists its requests, messages and errors."""
    pages = []

    def visit(path, width=PHONE):
        page = browser.new_page(viewport={"width": width, "height": HEIGHT}, has_touch=True)
        pages.append(page)
        page.events = []
        page.on("request", lambda r: r.url.startswith("data:") or page.events.append(r.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: page.events.append(str(message)))
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A small report with one of everything that has gone wrong on a phone or on paper."""
    wide = pd.DataFrame(np.tile(NUMBERS, (3, 2)), index=[LONG_NAME, "b", "c"])
    wide = wide.add_prefix(LONG_NAME).assign(verdict="too close to call")
    pasted = {"sketch.png": {"image/png": png(120, 80)}}
    report = [
        cell(said("The verdict.")),
        cell(figure("The headline")),
        cell(table(wide)),
        cell(table(pd.DataFrame({"a": [1], "verdict": ["better"]}))),
    ]
    first = [
        text("# 1. First\n\nSee [the exercises](02_x.ipynb#Exercises)."),
        cell(said(" ".join(f"{'a' * (n % 7 + 1)} 2.5e-07" for n in range(200)))),
        text("Plain method, with bad maths $x_a_b$ and good maths $x^2$."),
        text("> **On the banknotes.** A story.", "story"),
        text("![a sketch](attachment:sketch.png)", attachments=pasted),
    ]
    second = [text("# 2. Second"), text("## Exercises", "exercise")]
    for number in (1, 2, 3):
        second += [
            text(f"Question {number}?", "exercise"),
            text(SOLUTION.format(number), "exercise"),
        ]
    path = tmp_path_factory.mktemp("sample") / "report.html"
    settings = Settings(target=LONG_NAME)
    path.write_text(samples.page(first, second, report=report, settings=settings), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """The whole tutorial, from the outputs that the notebooks store and nbval checks."""
    notebooks = {path.stem: nbformat.read(path, 4) for path in [*NOTEBOOKS, REPORT_NOTEBOOK]}
    request = Request(Settings(), results=samples.results())
    path = tmp_path_factory.mktemp("course") / "report.html"
    path.write_text(render_report(notebooks, request, Options(Path(), lessons=True)), "utf-8")
    return path


def unfold(page):
    page.eval_on_selector_all("details", "all => all.forEach(fold => fold.open = true)")


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def serious_faults(page):
    need(AXE.exists(), "axe-core is not installed: npm install --prefix .venv/axe axe-core")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]


def print_out(page, folder):
    """The A4 file, and its text."""
    need(shutil.which("pdftotext"), "pdftotext (poppler-utils) is not installed")
    page.pdf(path=folder / "report.pdf", format="A4")
    return folder / "report.pdf", execute(["pdftotext", "-raw", folder / "report.pdf", "-"]).stdout


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_the_course(visit, course, width):
    page = visit(course, width)
    assert page.locator("details[open], .folded:visible").count() == 0
    unfold(page)
    assert page.events == [course.as_uri()]
    assert page.locator("script").count() == 0
    assert fits_the_window(page)

    ids = page.eval_on_selector_all("[id]", "all => all.map(e => '#' + e.id)")
    links = page.eval_on_selector_all("a[href^='#']", "all => all.map(a => a.getAttribute('href'))")
    assert len(set(ids)) == len(ids)
    assert len(links) > 15
    assert set(links) <= set(ids)
    assert page.locator("a[href*='.ipynb']:not([href^='http'])").count() == 0

    images = page.eval_on_selector_all("img", "all => all.map(i => [i.alt, i.naturalWidth])")
    assert len({alt for alt, width in images if len(alt) > 40 and width}) == len(images) > 20

    assert page.locator("math").count() > 10
    prose = " ".join(page.locator(".chapter p:not(.said p), math").all_text_contents())
    assert not re.search(r"\$|\\[a-z]", prose)

    page.evaluate("scrollTo(0, 9000)")
    assert any(0 < a.bounding_box()["y"] < HEIGHT for a in page.locator("nav a:visible").all())
    if width == PHONE:  # once is enough for so long a page: the sample is checked at both widths
        assert serious_faults(page) == []


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_a_report_fits_is_accessible_and_opens_on_its_answer(visit, awkward_run, width):
    page = visit(awkward_run / "report.html", width)
    assert page.events == [(awkward_run / "report.html").as_uri()]
    assert fits_the_window(page)
    box = page.locator(".answer").bounding_box()
    assert 0 < box["height"] < HEIGHT - box["y"]
    assert serious_faults(page) == []


def test_a_report_prints_on_a_few_pages_with_every_figure_and_number(visit, awkward_run, tmp_path):
    page = visit(awkward_run / "report.html", DESK)
    pdf, printed = print_out(page, tmp_path)
    appendix = page.locator("h2.appendix").inner_text()
    first_lines = [sheet.partition("\n")[0] for sheet in printed.split("\f")]
    assert 2 <= first_lines.index(appendix) <= 5

    # A figure that is cut by a page break is placed on both pages, and so is listed twice.
    listing = execute(["pdfimages", "-list", pdf]).stdout
    assert len(re.findall(r"^ *\d+ +\d+ image", listing, re.M)) == page.locator("img").count() > 0
    numbers = set(page.locator(".number").all_text_contents())
    assert len(numbers) > 30
    assert [number for number in numbers if number not in printed] == []


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_the_sample_fits_and_is_accessible(visit, sample, width):
    page = visit(sample, width)
    unfold(page)
    assert fits_the_window(page)
    assert serious_faults(page) == []


def test_no_script_can_run(visit, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(samples.page([text("<script>document.title = 'ran'</script>")]), "utf-8")
    assert visit(path).title() != "ran"


def test_a_tap_enlarges_a_figure_to_the_size_that_it_was_drawn_for(visit, sample):
    page = visit(sample)
    image, hint = page.locator(".findings img"), page.locator(".findings .zoom input")
    assert "Tap to enlarge" in hint.evaluate("e => getComputedStyle(e, '::before').content")
    assert hint.bounding_box()["width"] > 80
    assert image.bounding_box()["width"] < PHONE

    image.tap()
    assert image.bounding_box()["width"] == pytest.approx(7.6 * 96, abs=1)
    assert fits_the_window(page)
    assert page.locator(".findings .zoom").evaluate(
        "e => { e.scrollBy(999, 0); return e.scrollLeft }"
    )
    assert hint.bounding_box()["x"] > 0

    hint.tap()
    assert image.bounding_box()["width"] < PHONE
    assert not visit(sample, DESK).locator(".findings .zoom input").is_visible()


def test_a_table_says_when_it_scrolls_and_keeps_its_row_names_in_view(visit, sample):
    page = visit(sample)
    wide, narrow = page.locator(".findings > .scroll").all()
    hint_height = "e => parseFloat(getComputedStyle(e, '::before').height)"
    page.wait_for_function(f"e => ({hint_height})(e) > 15", arg=wide.element_handle(), timeout=9000)
    assert narrow.evaluate(hint_height) == 0

    assert wide.evaluate("e => e.scrollWidth") > 2 * PHONE
    wide.evaluate("e => e.scrollBy(9999, 0)")
    name = wide.locator("tbody th").first.bounding_box()
    verdict = wide.get_by_text("too close to call").first.bounding_box()
    assert 0 < name["x"] < name["x"] + name["width"] <= verdict["x"] + 1 < PHONE


def test_the_contents_link_covers_no_text(visit, sample):
    page = visit(sample)
    unfold(page)
    bar = page.locator(".bar").bounding_box()
    # It takes a whole row of the window, so it hides no part of a line that is being read.
    assert (bar["x"], bar["width"]) == (0, PHONE)
    assert bar["y"] + bar["height"] == pytest.approx(HEIGHT, abs=1)
    page.evaluate("scrollTo(0, 1e6)")
    footer = page.locator("footer").bounding_box()
    assert footer["y"] + footer["height"] <= page.locator(".bar").bounding_box()["y"]


def test_a_solution_is_hidden_until_it_is_asked_for(visit, sample):
    page = visit(sample, DESK)
    page.get_by_text("the exercises").click()
    assert 0 < page.get_by_text("Question 1?").bounding_box()["y"] < HEIGHT
    assert not page.get_by_text("Answer 1.").is_visible()
    page.locator("summary").first.click()
    assert page.get_by_text("Answer 1.").is_visible()
    assert not page.get_by_text("Answer 2.").is_visible()


def test_a_story_is_set_apart(visit, sample):
    page = visit(sample)
    story = page.locator(".story", has_text="A story.")
    assert story.evaluate("e => getComputedStyle(e).backgroundColor") != "rgba(0, 0, 0, 0)"
    assert "Plain method" not in story.text_content()


def test_bad_maths_and_pasted_images_are_shown(visit, sample):
    page = visit(sample)
    unfold(page)
    assert page.get_by_text("$x_a_b$").is_visible()
    assert page.locator("math").is_visible()
    assert page.get_by_alt_text("a sketch").evaluate("image => image.naturalWidth") == 120
    assert page.events == [sample.as_uri()]


def test_paper_has_every_solution_and_whole_numbers(visit, sample, tmp_path):
    pdf, printed = print_out(visit(sample), tmp_path)
    for number in (1, 2, 3):
        assert f"Answer {number}." in printed
    for number in NUMBERS:
        assert printed.split().count(number) == 6  # 3 rows, twice across
    assert printed.count("2.5e-07") == 200

    # Chromium would shrink the whole document to fit a table that stuck out.
    boxes = execute(["pdftotext", "-bbox", pdf, "-"]).stdout
    top, bottom = re.search(r'yMin="(\S+)" \S+ yMax="(\S+)">Answer', boxes).groups()
    assert float(bottom) - float(top) > 10


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_the_sweeps_page(visit, tmp_path, width):
    def log_loss(settings):
        recipe = losses(0.3 + settings.degree / 20, settings.degree)
        return {"raw": losses(0.5, 0), "recipe_without_predictor": recipe}

    index = render_index(sweep(["degree=1,2,3,4,5", f"predictor={LONG_NAME},b"], log_loss))
    (tmp_path / "index.html").write_text(index, encoding="utf-8")
    page = visit(tmp_path / "index.html", width)
    assert page.events == [(tmp_path / "index.html").as_uri()]
    assert fits_the_window(page)
    assert serious_faults(page) == []
