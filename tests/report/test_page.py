"""What reaches the page, and in what order."""

import re

import pandas as pd
import pytest
from nbformat import v4
from report.samples import (
    cell,
    figure,
    main_text,
    page,
    png,
    said,
    shown,
    table,
    text,
    words,
)

from featurebook.parameters import Settings

REPORT = [
    text("# [title]\n\n[instructions]"),
    cell(said("[set-up]"), "parameters", source="secret_path"),
    cell(said("[answer]"), source="report_code"),
    cell(figure("[figure]"), source=""),
    text("[the user's own note]"),
]
MARKED = r"\[.*?\]|[a-z]+_(?:code|path)"


@pytest.mark.parametrize("code", [True, False])
def test_a_report_is_a_plain_document_with_any_code_at_the_end(code):
    markup = page(report=REPORT, code=code)
    shown = ["[answer]", "[figure]", "[the user's own note]"]
    assert re.findall(MARKED, words(markup)) == shown + ["report_code"] * code
    assert "Figure 1. [figure]" in words(markup)
    assert not re.search("<nav|<details|Contents", markup)


def test_the_report_comes_before_the_chapters():
    markup = page([text("# [one]\n\nSee [the report](report.ipynb).")], report=REPORT)
    assert re.findall(MARKED, main_text(markup))[2:] == ["[the user's own note]", "[one]", "[one]"]
    assert '<a href="#report">the report</a>' in markup


def test_a_chapter_without_code_has_no_exercises():
    cells = [
        cell(said("[set-up]"), "injected-parameters", source="secret_path"),
        text("[lesson]"),
        text("[exercise]", "exercise"),
        cell(said("[result]"), source="visible_code"),
        v4.new_raw_cell("[raw]"),
    ]
    full = ["[lesson]", "[exercise]", "visible_code", "[result]"]
    assert re.findall(MARKED, main_text(page(cells))) == full
    assert re.findall(MARKED, main_text(page(cells, code=False))) == ["[lesson]", "[result]"]


def test_links_between_notebooks_become_links_within_the_page():
    links = "[a](02_x.ipynb) [b](02_x.ipynb#Some-Part) [d](gone.ipynb)"
    second = [text("# Two\n## Some part")]
    markup = page([text(links + " [e](https://example.org/x)")], second)
    assert re.findall(r'<a href="([^"]*)">(\w)</a>', markup) == [
        ("#chapter-2", "a"),
        ("#chapter-2-some-part", "b"),
        ("https://example.org/x", "e"),
    ]


def test_repeated_headings_get_their_own_ids():
    cells = [text("# One\n## Same\n## Same\n## Same_2\n# Second title\n## ???\n## !!!")]
    ids = re.findall(r' id="([^"]*)"', page(cells, cells))
    assert len(ids) == len(set(ids)) > 14


def test_a_notebook_with_no_title_goes_by_its_file_name():
    assert "<h2>01_x</h2>" in page([cell(said("Hello."), source="# a comment")])


def test_figures_are_numbered_within_their_chapter():
    markup = page([text("One")], [cell(figure("First")), cell(figure("Second"))], code=False)
    assert "Figure 2.1. First Figure 2.2. Second" in main_text(markup)
    assert re.findall(r'alt="([^"]*)"', markup) == ["First, told", "Second, told"]


def test_users_text_stays_text(tmp_path):
    name = "<i>\"&'$a$*b* {{ 1 }} 1e-05"
    settings = Settings(data=f"{name}.csv", target=name, ignore=(name,))
    cells = [
        cell(said(name)),
        cell(figure(name)),
        cell(table(pd.DataFrame({name: [name], "verdict": [1]}))),
        cell(v4.new_output("stream", name="stdout", text=name)),
    ]
    markup = page(cells, report=cells, settings=settings, setting=name)
    assert "<i>" not in markup
    assert "<math" not in markup
    assert main_text(markup).count(name) == 2 * 5
    assert words(markup.partition("<footer")[2]).count(name) == 3  # target, ignore, checksum


def test_a_column_of_long_texts_is_aligned_as_prose():
    frame = pd.DataFrame({"feature": ["max(0, day_minutes - 220)", "x"], "share": [0.7, 0.3]})
    aligned = re.findall(
        'class="words">(.*?)</t[dh]>', page([cell(table(frame))]).split("<footer")[0]
    )
    assert list(map(words, aligned)) == ["feature", "max(0, day_minutes - 220)", "x"]


def test_sentences_name_flags_where_a_notebook_names_parameters():
    markup = page([cell(said("Change `residual_of`, not `other`."))])
    assert "Change --residual-of, not `other`." in main_text(markup)


def test_warnings_and_tracebacks_show_no_local_path():
    warning = v4.new_output("stream", name="stderr", text="/home/me/x.py: warning")
    error = v4.new_output("error", ename="OSError", evalue="No room", traceback=["/home/me"])
    markup = page([cell(warning), cell(error)])
    assert "/home/me" not in markup
    assert "OSError: No room" in markup


def test_an_output_that_needs_a_script_is_shown_in_its_plain_form():
    widget = shown({"text/html": "<div id='w'></div><SCRIPT>go()</SCRIPT>", "text/plain": "Plain"})
    markup = page([cell(widget)])
    assert "<script" not in markup.lower()
    assert "Plain" in main_text(markup)


@pytest.mark.parametrize("latex", ["x_a_b", r"\frac{", r"\left(", r"\text{a<b}", "a & b"])
@pytest.mark.parametrize("marks", ["$", "$$"])
def test_bad_maths_is_shown_as_typed_and_spares_the_rest(latex, marks):
    markup = page([text(f"{marks}{latex}{marks}\n\nand $x^2$")])
    assert f"${latex}$" in main_text(markup)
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


def test_a_report_in_a_sweep_names_its_setting_and_links_back():
    markup = page([text("x")], setting="degree=3")
    assert "the setting degree=3 of a sweep" in words(markup)
    assert "degree=3" in re.search("<title>.*</title>", markup)[0]
    assert '<a href="../index.html">' in markup
    assert "sweep" not in words(page([text("x")]))
