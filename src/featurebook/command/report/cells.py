"""Render the cells of one executed notebook: as a chapter of the course, or as the report."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from featurebook.command.report.images import embed_pasted_images, figure, image_type
from featurebook.command.report.prose import Prose, python_block
from featurebook.command.report.tables import fit_tables, keep_numbers_whole
from featurebook.parameters import with_flags

FOLD = re.compile(r"<details>\s*(?P<summary><summary>.*?</summary>)(?P<body>.*?)</details>", re.S)
# Firefox prints nothing of a closed fold. So the body follows it, and only a screen hides that.
BESIDE_THE_FOLD = r'<details>\g<summary></details><div class="folded">\g<body></div>'
SENTENCES = re.compile(r"<(p|li)\b.*?</\1>", re.DOTALL)
ASSIGNMENT = re.compile(r"^(?P<name>\w+) = .*?(?P<comment>  # .*)?$", re.MULTILINE)
INJECTED = "injected-parameters"  # papermill's cell, which holds the path of the table


class Part:
    """One notebook's part of the page. Its figures' numbers follow `numbering`, as in "2."."""

    def __init__(self, prose: Prose, numbering: str = "") -> None:
        self.prose = prose
        self.blocks: list[Markup] = []
        self._figure_names = (f"Figure {numbering}{number}" for number in count(1))

    def add(self, cell: NotebookNode, code: bool) -> None:
        if cell.cell_type == "markdown":
            text = str(self.prose.render(cell.source))
            text = FOLD.sub(BESIDE_THE_FOLD, embed_pasted_images(text, cell.get("attachments", {})))
            story = "story" in _tags(cell)
            self.blocks.append(Markup(f'<div class="story">{text}</div>' if story else text))
        if code and cell.cell_type == "code" and cell.source.strip():
            self.blocks.append(python_block(cell.source))
        self.blocks += filter(None, map(self._output, cell.get("outputs", [])))

    def _output(self, output: NotebookNode) -> Markup:
        # Warnings and tracebacks hold local paths, so neither is shown.
        if output.output_type == "stream":
            return _printed(output.text if output.name == "stdout" else "")
        if output.output_type == "error":
            return _printed(f"{output.ename}: {output.evalue}")

        formats = output.data
        if image_type(formats):
            return figure(output, next(self._figure_names))
        html = formats.get("text/html", "")
        if html and "<script" not in html.lower():  # what needs a script has a plain form too
            return fit_tables(SENTENCES.sub(lambda s: keep_numbers_whole(with_flags(s[0])), html))
        if text := formats.get("text/markdown") or formats.get("text/latex"):
            return self.prose.render(text)
        return _printed(formats.get("text/plain", ""))


def render_findings(notebook: NotebookNode, prose: Prose) -> tuple[list[Markup], list[Markup]]:
    """What the report's notebook displayed, and apart from that its code, so the answer leads.

    The cells up to the parameters are for someone who has the notebook open, and are left out.
    """
    set_up = [place for place, cell in enumerate(notebook.cells) if "parameters" in _tags(cell)]
    cells = list(_shown(notebook.cells[max(set_up, default=-1) + 1 :], code=False))
    part = Part(prose)
    for cell in cells:
        part.add(cell, code=False)
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    return part.blocks, [python_block(source) for source in sources if source.strip()]


def render_chapter(notebook: NotebookNode, prose: Prose, number: int, code: bool) -> Part:
    part = Part(prose, numbering=f"{number}.")
    values = notebook.metadata.get("papermill", {}).get("parameters", {})
    for cell in _shown(notebook.cells, code):
        if "parameters" in _tags(cell):
            cell = NotebookNode(cell, source=_as_run(cell.source, values))
        part.add(cell, code)
    return part


def _as_run(source: str, values: Mapping[str, object]) -> str:
    """A parameters cell with the command's values written in. The table's folder is not shown."""

    def rewritten(line: re.Match[str]) -> str:
        name = line["name"]
        if name not in values:
            return line[0]
        value = Path(str(values[name])).name if name == "data" else values[name]
        typed = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
        return f"{name} = {typed}{line['comment'] or ''}"

    return ASSIGNMENT.sub(rewritten, source)


def _shown(cells: Iterable[NotebookNode], code: bool) -> Iterator[NotebookNode]:
    unwanted = {INJECTED} if code else {INJECTED, "exercise"}
    return (cell for cell in cells if not _tags(cell) & unwanted)


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def _printed(text: str) -> Markup:
    return Markup('<pre class="output">{}</pre>').format(text) if text.strip() else Markup()
