"""Render a notebook's Markdown: headings, links between chapters, code and maths."""

import re
from collections.abc import Mapping
from html import escape
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import mistune
from latex2mathml.converter import convert
from markupsafe import Markup
from mistune.plugins import PluginRef
from mistune.plugins.table import table_in_quote
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from featurebook.command.report.tables import fit_tables
from featurebook.names import unique_names

NOTEBOOK_LINK = re.compile(r"(?:(?:\./)?(?P<stem>[^/]*)\.ipynb)?(?:#(?P<section>.*))?")
DEEPEST_HEADING = 6
LEXER = PythonLexer()
FORMATTER = HtmlFormatter(nowrap=True)


class Section(NamedTuple):
    anchor: str
    title: str
    level: int


def python_block(source: str) -> Markup:
    return Markup(f'<pre class="code">{highlight(source, LEXER, FORMATTER)}</pre>')


def section_anchor(chapter_anchor: str, heading: str) -> str:
    words = re.findall(r"\w+", heading.lower())
    return f"{chapter_anchor}-{'-'.join(words)}"


class Prose(mistune.HTMLRenderer):
    """Renders the Markdown of one notebook, and notes its title and sections as it goes.

    `anchors` has the id of every notebook on the page, by the stem of its file's name.
    """

    def __init__(self, stem: str, anchors: Mapping[str, str]) -> None:
        super().__init__(escape=False, allow_harmful_protocols=["attachment:"])
        self.stem = stem
        self.anchor = anchors[stem]
        self.anchors = anchors
        self.title = ""
        self.sections: list[Section] = []
        plugins: list[PluginRef] = ["table", table_in_quote, "math"]
        self._markdown = mistune.create_markdown(renderer=self, plugins=plugins)

    def render(self, source: str) -> Markup:
        return fit_tables(str(self._markdown(source)))

    def heading(self, text: str, level: int, **attrs: object) -> str:
        title = Markup(text).striptags()
        if level == 1 and not self.title and self.anchor != "report":
            self.title = title  # the page sets it above the chapter's list of sections
            return ""
        taken = [section.anchor for section in self.sections]
        (anchor,) = unique_names([section_anchor(self.anchor, title)], taken)
        self.sections.append(Section(anchor, title, level))
        # On the page, h1 is the report's title and h2 the chapter's.
        tag = f"h{min(max(level + 1, 3), DEEPEST_HEADING)}"
        return f'<{tag} id="{anchor}">{text}</{tag}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        local = NOTEBOOK_LINK.fullmatch(unquote(url))
        if local is None:
            return super().link(text, url, title)
        anchor = self.anchors.get(local["stem"] or self.stem)
        if anchor is None:
            return text
        if local["section"]:
            anchor = section_anchor(anchor, local["section"])
        return f'<a href="#{anchor}">{text}</a>'

    def block_code(self, code: str, info: str | None = None) -> str:
        if info == "python":
            return str(python_block(code))
        return f'<pre class="code">{escape(code)}</pre>'

    def inline_math(self, text: str) -> str:
        return _mathml(text, "inline")

    def block_math(self, text: str) -> str:
        return f'<div class="scroll" tabindex="0">{_mathml(text, "block")}</div>'


def _mathml(latex: str, display: str) -> str:
    """Maths that cannot be typeset is shown as it was typed."""
    try:
        mathml = convert(latex, display=display)
        ElementTree.fromstring(mathml)  # the converter lets a stray < or & through
    except Exception:  # its errors share no narrower class
        return f'<code title="This maths could not be typeset">${escape(latex)}$</code>'
    return mathml
