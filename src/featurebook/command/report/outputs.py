"""Render what a notebook's code cells displayed."""

import re

from markupsafe import Markup
from nbformat import NotebookNode

from featurebook.command.report.figures import figure, image_type
from featurebook.command.report.prose import Prose
from featurebook.command.report.tables import fit_tables, keep_numbers_whole
from featurebook.parameters import with_flags

SENTENCES = re.compile(r"<(p|li)\b.*?</\1>", re.DOTALL)


class Outputs:
    """Renders the outputs of one notebook. Its figures' numbers follow `numbering`, as in "2."."""

    def __init__(self, prose: Prose, numbering: str) -> None:
        self.prose = prose
        self.numbering = numbering
        self.figures = 0

    def render(self, cell: NotebookNode) -> list[Markup]:
        blocks = [self._block(output) for output in cell.outputs]
        return [block for block in blocks if block]

    def _block(self, output: NotebookNode) -> Markup:
        # Warnings and tracebacks hold local paths, so neither is shown.
        if output.output_type == "stream":
            return _printed(output.text) if output.name == "stdout" else Markup()
        if output.output_type == "error":
            return _printed(f"This cell raised {output.ename}.")

        formats = output.data
        if image_type(formats):
            self.figures += 1
            return figure(output, f"Figure {self.numbering}{self.figures}")
        html = formats.get("text/html", "")
        if html and "<script" not in html.lower():  # what needs a script has a plain form too
            return Markup(fit_tables(SENTENCES.sub(_for_the_page, html)))
        for kind in ("text/markdown", "text/latex"):
            if kind in formats:
                return self.prose.render(formats[kind])
        return _printed(formats.get("text/plain", ""))


def _for_the_page(sentences: re.Match[str]) -> str:
    return keep_numbers_whole(with_flags(sentences[0]))


def _printed(text: str) -> Markup:
    if not text.strip():
        return Markup()
    return Markup('<pre class="output">{}</pre>').format(text)
