"""Turn executed notebooks into one HTML page that needs no network and runs no script."""

import base64
import re
from collections.abc import Mapping
from functools import cache
from html import escape, unescape
from typing import Any

import jinja2
import mistune
from latex2mathml.converter import convert
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from featurebook.parameters import PARAMETERS

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("featurebook"), autoescape=True)
TEACHING_TAGS = {"lesson", "exercise"}  # cells that a results report leaves out
SET_UP_TAGS = {"parameters", "injected-parameters"}  # the report has a table of these instead


@cache
def _code(source: str) -> str:
    return f'<pre class="code">{highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))}</pre>'


def _scrolling(markup: str) -> str:
    markup = re.sub(r"<style.*?</style>| style=\"text-align: right;\"", "", markup, flags=re.DOTALL)
    markup = markup.replace("<th></th>", "<td></td>").replace("</table>", "</table></div>")
    return markup.replace("<table", '<div class="scroll" tabindex="0"><table')


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")


class Chapter(mistune.HTMLRenderer):
    """Renders one notebook, and notes its headings and the cells that the opening repeats."""

    def __init__(self, stem: str, notebooks: Mapping[str, Any], code: bool) -> None:
        super().__init__(escape=False)
        self.stem, self.title, self.stems = stem, stem, list(notebooks)
        self.number = self.stems.index(stem) + 1
        self.sections: set[str] = set()
        self.opening: dict[str, str] = {}
        self.figures = 0
        self.markdown = mistune.create_markdown(renderer=self, plugins=["table", "math"])
        self.html = "\n".join(self._cell(cell, code) for cell in notebooks[stem]["cells"])

    def _cell(self, cell: Mapping[str, Any], code: bool) -> str:
        tags = set(cell["metadata"].get("tags", []))
        if tags & SET_UP_TAGS or (tags & TEACHING_TAGS and not code) or cell["cell_type"] == "raw":
            return ""
        if cell["cell_type"] == "markdown":
            text = _scrolling(str(self.markdown(cell["source"])))
            return f'<div class="remark">{text}</div>' if "default-run" in tags else text
        outputs = "".join(map(self._output, cell["outputs"]))
        self.opening |= dict.fromkeys(tags, outputs)
        return (_code(cell["source"]) if code and "narration" not in tags else "") + outputs

    def _output(self, output: Mapping[str, Any]) -> str:
        data = output.get("data", {})
        if "image/svg+xml" in data:
            data = {"image/svg+xml": base64.b64encode(data["image/svg+xml"].encode()).decode()}
        if kind := next((kind for kind in data if kind.startswith("image/")), None):
            self.figures += 1
            name, about = f"Figure {self.number}.{self.figures}", output["metadata"].get(kind, {})
            alt, title = escape(about.get("alt", name)), escape(about.get("title", ""))
            image = f'<img src="data:{kind};base64,{data[kind].strip()}" alt="{alt}">'
            return f"<figure>{image}<figcaption><b>{name}.</b> {title}</figcaption></figure>"
        if "text/html" in data:
            return _scrolling(data["text/html"])
        if text := data.get("text/markdown") or data.get("text/latex"):
            return str(self.markdown(text))
        # Warnings go to stderr with local paths in them, so only stdout is shown.
        text = data.get("text/plain", output["text"] if output.get("name") == "stdout" else "")
        return f'<pre class="output">{escape(text)}</pre>' if text else ""

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        words = unescape(re.sub("<.*?>", "", text))
        if level == 1:
            self.title = words
            return f"<h2>{text}</h2>"
        anchor = f"{self.stem}-{_slug(words)}"
        anchor += f"-{len(self.sections)}" * (anchor in self.sections)
        self.sections.add(anchor)
        return f'<h{level + 1} id="{escape(anchor)}">{text}</h{level + 1}>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        if local := re.fullmatch(r"(?:([^/]*)\.ipynb)?(?:#(.*))?", url):
            stem = local[1] or self.stem
            if stem not in self.stems:
                return text
            url = f"#{stem}" + (f"-{_slug(local[2])}" if local[2] else "")
        return super().link(text, url, title)

    def block_code(self, code: str, info: str | None = None) -> str:
        return _code(code) if info == "python" else f'<pre class="code">{escape(code)}</pre>'

    def inline_math(self, text: str) -> str:
        return convert(text)

    def block_math(self, text: str) -> str:
        return f'<div class="scroll" tabindex="0">{convert(text, display="block")}</div>'


def render_report(notebooks: Mapping[str, Any], results: Mapping[str, Any], code: bool) -> str:
    chapters = [Chapter(stem, notebooks, code) for stem in notebooks]
    opening = {tag: html for chapter in chapters for tag, html in chapter.opening.items()}
    opening["headline"] = opening.get("headline", "").replace(' alt="', ' alt="In summary: ', 1)
    opening["headline"] = opening["headline"].replace("<b>Figure", "<b>Summary, from Figure", 1)
    page = TEMPLATES.get_template("report.html")
    return page.render(chapters=chapters, opening=opening, run=results, meanings=PARAMETERS)
