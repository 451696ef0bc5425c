"""Render one executed notebook: as a chapter of the course, or as the report."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from featurebook.command.report.outputs import Outputs
from featurebook.command.report.prose import (
    Prose,
    Section,
    embed_pasted_images,
    plain_text,
    python_block,
)

TITLE = re.compile(r"\s*# .*")
LEADING_HEADING = re.compile(r"\A<h\d .*?</h\d>")
FOLD = re.compile(r"<details>\s*(?P<summary><summary>.*?</summary>)(?P<body>.*?)</details>", re.S)
SECTION_LEVEL = 2  # a notebook's ## headings
ASSIGNMENT = re.compile(r"^(?P<name>\w+) = .*?(?P<comment>  # .*)?$", re.MULTILINE)
INJECTED = "injected-parameters"  # papermill's cell, which holds the path of the table


@dataclass(frozen=True)
class Chapter:
    """One notebook, ready for the page.

    Attributes
    ----------
    anchor, title : str
        The chapter's id on the page, and its heading.
    blocks : list
        Its text, code, tables and figures.
    sections : list of Section
        Its main headings.
    """

    anchor: str
    title: str
    blocks: list[Markup]
    sections: list[Section]


def render_findings(
    notebook: NotebookNode, anchors: Mapping[str, str]
) -> tuple[list[Markup], list[Markup]]:
    """What the report's notebook displayed, and apart from that its code, so the answer leads.

    The cells up to the parameters are for someone who has the notebook open, and are left out.
    """
    set_up = [place for place, cell in enumerate(notebook.cells) if "parameters" in _tags(cell)]
    cells = notebook.cells[max(set_up, default=-1) + 1 :]
    prose = Prose("report", anchors)
    blocks = _render_cells(cells, prose, Outputs(prose, numbering=""), code=False)
    sources = [cell.source for cell in _shown(cells, code=True) if cell.cell_type == "code"]
    return blocks, [python_block(source) for source in sources if source.strip()]


def render_chapters(
    notebooks: Mapping[str, NotebookNode], anchors: Mapping[str, str], *, code: bool
) -> list[Chapter]:
    """Both mappings go by the stems of the notebooks' file names."""
    chapters = []
    for number, (stem, notebook) in enumerate(notebooks.items(), 1):
        prose = Prose(anchors[stem], anchors)
        title, cells = _take_title(_with_values_as_run(notebook))
        blocks = _render_cells(cells, prose, Outputs(prose, numbering=f"{number}."), code=code)
        sections = [section for section in prose.sections if section.level == SECTION_LEVEL]
        chapters.append(Chapter(anchors[stem], title or stem, blocks, sections))
    return chapters


def _with_values_as_run(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """The cells, with the command's values written into the parameters cell."""
    values = dict(notebook.metadata.get("papermill", {}).get("parameters", {}))
    if "data" in values:
        values["data"] = Path(values["data"]).name

    def as_run(line: re.Match[str]) -> str:
        if line["name"] not in values:
            return line[0]
        value = values[line["name"]]
        typed = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        return f"{line['name']} = {typed}{line['comment'] or ''}"

    for cell in notebook.cells:
        if "parameters" in _tags(cell):
            yield NotebookNode(cell, source=ASSIGNMENT.sub(as_run, cell.source))
        else:
            yield cell


def _take_title(all_cells: Iterable[NotebookNode]) -> tuple[str, list[NotebookNode]]:
    """The first main heading, and the cells without it."""
    cells = list(all_cells)
    for position, cell in enumerate(cells):
        heading = TITLE.match(cell.source)
        if heading and cell.cell_type == "markdown":
            cells[position] = NotebookNode(cell, source=cell.source[heading.end() :])
            return plain_text(heading[0]), cells
    return "", cells


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def _shown(cells: Iterable[NotebookNode], *, code: bool) -> list[NotebookNode]:
    unwanted = {INJECTED} if code else {INJECTED, "exercise"}
    return [cell for cell in cells if cell.cell_type != "raw" and not _tags(cell) & unwanted]


def _render_cells(
    cells: Iterable[NotebookNode], prose: Prose, outputs: Outputs, *, code: bool
) -> list[Markup]:
    blocks: list[Markup] = []
    for cell in _shown(cells, code=code):
        if cell.cell_type == "markdown":
            blocks.append(_text(cell, prose))
            continue
        if code and cell.source.strip():
            blocks.append(python_block(cell.source))
        blocks += outputs.render(cell)
    return blocks


def _text(cell: NotebookNode, prose: Prose) -> Markup:
    text = embed_pasted_images(prose.render(cell.source), cell.get("attachments", {}))
    # Firefox prints nothing of a closed fold. So the body follows it, and only a screen hides that.
    beside = r'<details>\g<summary></details><div class="folded">\g<body></div>'
    text = Markup(FOLD.sub(beside, str(text)))
    return _boxed(text, "story") if "story" in _tags(cell) else text


def _boxed(text: Markup, style: str) -> Markup:
    """Set a cell's text apart. A heading that opens the cell stays outside the box."""
    heading = LEADING_HEADING.match(text)
    start = heading.end() if heading else 0
    return Markup('{}<div class="{}">{}</div>').format(text[:start], style, text[start:])
