"""Render the cells of one executed notebook: as a chapter of the course, or as the report."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from html import escape, unescape
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup
from nbformat import NotebookNode

from featurebook.command.chapters import tags_of
from featurebook.command.report.prose import Prose, python_block
from featurebook.command.report.tables import fit_tables, keep_numbers_whole
from featurebook.parameters import with_flags

FOLD = re.compile(r"<details>\s*(?P<summary><summary>.*?</summary>)(?P<body>.*?)</details>", re.S)
# Firefox prints nothing of a closed fold. So the body follows it, and only a screen hides that.
BESIDE_THE_FOLD = r'<details>\g<summary></details><div class="folded">\g<body></div>'
SENTENCES = re.compile(r"<(p|li)\b.*?</\1>", re.DOTALL)
ASSIGNMENT = re.compile(r"^(?P<name>\w+) = .*?(?P<comment>  # .*)?$", re.MULTILINE)
INJECTED = "injected-parameters"  # papermill's cell, which holds the path of the table
IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
PASTED_IMAGE = re.compile(r"""src=(["'])attachment:(?P<name>.*?)\1""")
# The checkbox lets a tap enlarge the image with no script. A wide screen has no need of it.
FIGURE = Markup("""<figure>
<label class="zoom"><input type="checkbox" aria-label="Enlarge {name}">
<img src="{address}" alt="{alt}"></label>
<figcaption><b>{name}.</b> {title}</figcaption>
</figure>""")


class Part:
    """One notebook's part of the page. Its figures' numbers follow `numbering`, as in "2."."""

    def __init__(self, prose: Prose, numbering: str = "") -> None:
        self.prose = prose
        self.blocks: list[Markup] = []
        self._figure_names = (f"Figure {numbering}{number}" for number in count(1))

    def add(self, cell: NotebookNode, code: bool) -> None:
        if cell.cell_type == "markdown":
            text = FOLD.sub(BESIDE_THE_FOLD, str(self.prose.render(cell.source)))
            text = PASTED_IMAGE.sub(lambda link: _pasted_image(cell, link["name"]), text)
            story = "story" in tags_of(cell)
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
        if kind := _image_type(formats):
            name, about = next(self._figure_names), output.metadata.get(kind, {})
            words = {"title": about.get("title", ""), "alt": about.get("alt", name)}
            return FIGURE.format(name=name, address=_data_address(formats), **words)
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
    set_up = [place for place, cell in enumerate(notebook.cells) if "parameters" in tags_of(cell)]
    cells = _shown(notebook.cells[max(set_up, default=-1) + 1 :], code=False)
    part = Part(prose)
    for cell in cells:
        part.add(cell, code=False)
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    return part.blocks, [python_block(source) for source in sources if source.strip()]


def render_chapter(notebook: NotebookNode, prose: Prose, number: int, code: bool) -> Part:
    part = Part(prose, numbering=f"{number}.")
    values = notebook.metadata.get("papermill", {}).get("parameters", {})
    for cell in _shown(notebook.cells, code):
        if "parameters" in tags_of(cell):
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


def _shown(cells: Iterable[NotebookNode], code: bool) -> list[NotebookNode]:
    unwanted = {INJECTED} if code else {INJECTED, "exercise"}
    return [cell for cell in cells if unwanted.isdisjoint(tags_of(cell))]


def _printed(text: str) -> Markup:
    return Markup('<pre class="output">{}</pre>').format(text) if text.strip() else Markup()


def _pasted_image(cell: NotebookNode, name: str) -> str:
    """Jupyter keeps a pasted image in its cell, under a name. The page needs the image itself."""
    formats = cell.get("attachments", {}).get(unquote(unescape(name)), {})
    return f'src="{escape(_data_address(formats))}"'


def _image_type(formats: Mapping[str, object]) -> str:
    """The best of an output's formats that is an image, or "" if none is."""
    return next((kind for kind in IMAGE_TYPES if kind in formats), "")


def _data_address(formats: Mapping[str, str]) -> str:
    """An address that holds the image. A notebook stores SVG as text, and the rest as base64."""
    kind = _image_type(formats)
    content = formats.get(kind, "").strip()
    if content.startswith("<"):
        content = base64.b64encode(content.encode()).decode()
    return f"data:{kind};base64,{content}"
