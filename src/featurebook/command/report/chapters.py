"""Render one notebook as a chapter, and gather what the opening quotes from it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode

from featurebook.command.report.figures import Figure
from featurebook.command.report.outputs import Block, Outputs
from featurebook.command.report.prose import (
    Prose,
    Section,
    embed_pasted_images,
    plain_text,
    python_block,
)
from featurebook.command.report.selection import Selected, select, tags_of

TITLE = re.compile(r"\s*# .*")
LEADING_HEADING = re.compile(r"\A<h\d .*?</h\d>")
SECTION_LEVEL = 2  # a notebook's ## headings


@dataclass(frozen=True)
class Chapter:
    """One notebook, ready for the page.

    Attributes
    ----------
    anchor, title : str
        The chapter's id on the page, and its heading.
    blocks : list
        Its text, code, tables and figures. With none, the page leaves the chapter out.
    sections : list of Section
        Its main headings.
    quoted : mapping
        For each tag, the outputs that the opening may repeat.
    """

    anchor: str
    title: str
    blocks: list[Block]
    sections: list[Section]
    quoted: Mapping[str, list[Block]]


def render_chapters(notebooks: Mapping[str, NotebookNode], *, code: bool) -> list[Chapter]:
    anchors = {stem: f"chapter-{number}" for number, stem in enumerate(notebooks, 1)}
    chapters = []
    for number, (stem, notebook) in enumerate(notebooks.items(), 1):
        prose = Prose(anchors[stem], anchors)
        title, untitled = _take_title(notebook)
        selection = select(untitled, code=code)
        blocks, quoted = _render_cells(selection, prose, Outputs(number, prose), code=code)
        sections = [section for section in prose.sections if section.level == SECTION_LEVEL]
        chapters.append(Chapter(anchors[stem], title or stem, blocks, sections, quoted))
    return chapters


def _take_title(notebook: NotebookNode) -> tuple[str, NotebookNode]:
    """The notebook's first main heading, and a copy of the notebook without it."""
    cells = list(notebook.cells)
    for position, cell in enumerate(cells):
        heading = TITLE.match(cell.source)
        if heading and cell.cell_type == "markdown":
            cells[position] = NotebookNode(cell, source=cell.source[heading.end() :])
            return plain_text(heading[0]), NotebookNode(notebook, cells=cells)
    return "", notebook


def _render_cells(
    selection: list[Selected], prose: Prose, outputs: Outputs, *, code: bool
) -> tuple[list[Block], dict[str, list[Block]]]:
    blocks: list[Block] = []
    quoted = defaultdict[str, list[Block]](list)
    for selected in selection:
        cell = selected.cell
        if cell.cell_type == "markdown":
            if selected.in_chapter:
                blocks.append(_text(cell, prose))
            continue

        displayed = outputs.render(cell)
        if selected.in_chapter:
            if code and cell.source.strip() and "narration" not in tags_of(cell):
                blocks.append(python_block(cell.source))
            blocks += displayed
        if selected.in_opening:
            for tag in tags_of(cell):
                quoted[tag] += map(_for_opening, displayed)
    return blocks, dict(quoted)


def _text(cell: NotebookNode, prose: Prose) -> Markup:
    text = embed_pasted_images(prose.render(cell.source), cell.get("attachments", {}))
    if "default-run" in tags_of(cell):
        return _boxed(text, "story")
    if "exercise" in tags_of(cell) and "<details" in text:
        return _boxed(text, "exercise")
    return text


def _boxed(text: Markup, style: str) -> Markup:
    """Set a cell's text apart. A heading that opens the cell stays outside the box."""
    heading = LEADING_HEADING.match(text)
    start = heading.end() if heading else 0
    return Markup('{}<div class="{}">{}</div>').format(text[:start], style, text[start:])


def _for_opening(block: Block) -> Block:
    return block.as_summary() if isinstance(block, Figure) else block
