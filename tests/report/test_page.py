"""What reaches the page, and in what order."""

import re

import nbformat
import pandas as pd
import pytest
from nbformat import v4
from report.samples import (
    borrowed,
    cell,
    chapters,
    figure,
    opening,
    page,
    png,
    said,
    shown,
    table,
    text,
    words,
)
from support import NOTEBOOKS, page_of

from featurebook.command.report import SweepLink
from featurebook.parameters import Settings

OPENING = ["about", "verdict", "caution", "features", "headline", "scores", "threshold", "finding"]


@pytest.mark.parametrize("code", [True, False])
def test_the_opening_has_the_order_of_a_decision(code):
    cells = [cell(said(f"[{tag}]"), tag) for tag in reversed(OPENING)]
    markup = page([*cells, cell(said("[untagged]"))], code=code)
    assert re.findall(r"\[(\w+)\]", opening(markup)) == OPENING


def test_cells_that_share_a_tag_are_all_quoted():
    first = [cell(said("[a]"), "caution"), cell(said("[b]"), "caution")]
    assert "[a] [b] [c]" in opening(page(first, [cell(said("[c]"), "caution")]))


def test_a_cell_with_nothing_to_say_leaves_no_heading():
    silent = [v4.new_code_cell("pass", metadata={"tags": [tag]}) for tag in OPENING]
    markup = page(silent)
    for heading in ("Check before", "The features", "How well", "Where to draw", "Findings"):
        assert heading not in words(markup)


def test_a_report_without_code_has_no_teaching():
    cells = [
        cell(said("[set-up]"), "parameters", source="secret_path"),
        text("[lesson]", "lesson"),
        text("[exercise]", "exercise"),
        cell(said("[result]"), source="visible_code"),
        cell(said("[sentence]"), "narration", source="folded_code"),
        v4.new_raw_cell("[raw]"),
    ]
    pattern = r"\[.*?\]|[a-z]+_[a-z]+"
    full = ["[lesson]", "[exercise]", "visible_code", "[result]", "[sentence]"]
    assert re.findall(pattern, chapters(page(cells))) == full
    assert re.findall(pattern, chapters(page(cells, code=False))) == ["[result]", "[sentence]"]


def borrowing_chapter(in_report):
    return [
        text("# The title\n\n[introduction]"),
        cell(said("[own table]"), "narration", "always", "about"),
        cell(borrowed("[why]", in_report), "narration"),
        cell(said("[borrowed table]"), "narration", "finding"),
        cell(said("[own again]"), "narration", "always", "threshold"),
    ]


@pytest.mark.parametrize("code", [True, False])
def test_a_chapter_that_steps_aside_keeps_its_title_and_its_reason(code):
    markup = page(borrowing_chapter("sentence"), code=code)
    assert chapters(markup).endswith("The title [own table] [why] [own again]")
    assert re.findall(r"\[.*?\]", opening(markup)) == ["[own table]", "[own again]"]


def test_a_lesson_on_a_borrowed_table_is_only_for_learners():
    link = [text("See [the lesson](02_x.ipynb).")]
    full = page(link, borrowing_chapter("lesson"))
    assert "[introduction] [own table] [why] [borrowed table]" in chapters(full)
    assert "[borrowed table]" not in opening(full)

    short = page(link, borrowing_chapter("lesson"), code=False)
    assert "The title" not in short
    assert "<p>See the lesson.</p>" in short


def test_links_between_notebooks_become_links_within_the_page():
    links = "[a](02_x.ipynb) [b](02_x.ipynb#Some-Part) [c](02_x.ipynb#Takeaways) [d](gone.ipynb)"
    second = [text("# Two\n## Some part"), text("## Takeaways", "lesson")]
    markup = page([text(links + " [e](https://example.org/x)")], second, code=False)
    assert re.findall(r'<a href="([^"]*)">(\w)</a>', markup) == [
        ("#chapter-2", "a"),
        ("#chapter-2-some-part", "b"),
        ("#chapter-2", "c"),
        ("https://example.org/x", "e"),
    ]


def test_repeated_headings_get_their_own_ids():
    cells = [text("# One\n## Same\n## Same\n## Same_2\n# Second title\n## ???\n## !!!")]
    ids = re.findall(r' id="([^"]*)"', page(cells, cells))
    assert len(ids) == len(set(ids)) > 14


def test_a_notebook_with_no_title_goes_by_its_file_name():
    assert "<h2>01_x</h2>" in page([cell(said("Hello."), source="# a comment")])


def test_figures_are_numbered_and_the_summary_names_its_source():
    markup = page([text("One")], [cell(figure("First")), cell(figure("Second"), "headline")])
    assert "Figure 2.1. First Figure 2.2. Second" in chapters(markup).replace("compute() ", "")
    assert "Summary, from Figure 2.2. Second" in opening(markup)
    alts = re.findall(r'alt="([^"]*)"', markup)
    assert alts == ["In summary: Second, told", "First, told", "Second, told"]


def test_users_text_stays_text(tmp_path):
    name = "<i>\"&'$a$*b* {{ 1 }} 1e-05"
    settings = Settings(data=f"{name}.csv", target=name, ignore=(name,))
    cells = [
        cell(said(name), "verdict"),
        cell(figure(name), "headline"),
        cell(table(pd.DataFrame({name: [name], "verdict": [1]}))),
        cell(v4.new_output("stream", name="stdout", text=name)),
    ]
    markup = page(cells, settings=settings, sweep=SweepLink(name, "../index.html"))
    assert "<i>" not in markup
    assert "<math" not in markup
    assert opening(markup).count(name) == 7
    assert chapters(markup).count(name) == 5


def test_a_column_of_long_texts_is_aligned_as_prose():
    frame = pd.DataFrame({"feature": ["max(0, day_minutes - 220)", "x"], "share": [0.7, 0.3]})
    aligned = re.findall(
        'class="words">(.*?)</t[dh]>', page([cell(table(frame))]).split("<main")[1]
    )
    assert list(map(words, aligned)) == ["feature", "max(0, day_minutes - 220)", "x"]


def test_sentences_name_flags_where_a_notebook_names_parameters():
    markup = page([cell(said("Change `residual_of`, not `other`."))])
    assert "Change --residual-of, not `other`." in chapters(markup)


def test_warnings_and_tracebacks_show_no_local_path():
    warning = v4.new_output("stream", name="stderr", text="/home/me/x.py: warning")
    error = v4.new_output("error", ename="OSError", evalue="/home/me", traceback=["/home/me"])
    markup = page([cell(warning), cell(error)])
    assert "/home/me" not in markup
    assert "This cell raised OSError." in markup


def test_an_output_that_needs_a_script_is_shown_in_its_plain_form():
    widget = shown({"text/html": "<div id='w'></div><SCRIPT>go()</SCRIPT>", "text/plain": "Plain"})
    markup = page([cell(widget)])
    assert "<script" not in markup.lower()
    assert "Plain" in chapters(markup)


@pytest.mark.parametrize("latex", ["x_a_b", r"\frac{", r"\left(", r"\text{a<b}", "a & b"])
@pytest.mark.parametrize("marks", ["$", "$$"])
def test_bad_maths_is_shown_as_typed_and_spares_the_rest(latex, marks):
    markup = page([text(f"{marks}{latex}{marks}\n\nand $x^2$")])
    assert f"${latex}$" in chapters(markup)
    assert markup.count("<math") == 1


@pytest.mark.parametrize(
    "source",
    [
        "![a sketch](attachment:my%20image.png)",
        "![a sketch](<attachment:my image.png>)",
        "<img src='attachment:my image.png' alt='a sketch'>",
    ],
)
def test_a_pasted_image_is_kept(source):
    pasted = text(source, attachments={"my image.png": {"image/png": png(9, 9)}})
    assert f'src="data:image/png;base64,{png(9, 9)}"' in page([pasted])


def test_the_parameters_say_what_auto_led_to(penguins_run):
    assert re.search(r"<code>auto</code>: <code>\w+", page_of(penguins_run))


def test_the_story_is_told_only_of_the_default_run(default_run, penguins_run):
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells]
    paragraphs = [cell for cell in cells if cell.cell_type == "markdown"]
    stories = sum("default-run" in cell.metadata.get("tags", []) for cell in paragraphs)
    assert page_of(default_run).count('class="story"') == stories > 5
    assert 'class="story"' not in page_of(penguins_run)


def test_a_report_in_a_sweep_names_its_setting_and_links_back():
    markup = page([text("x")], sweep=SweepLink("degree=3", "../index.html"))
    assert "degree=3" in opening(markup)
    assert "degree=3" in re.search("<title>.*</title>", markup)[0]
    assert '<a href="../index.html">' in markup
    assert "sweep" not in words(page([text("x")]))
