"""Assemble the report: the opening, the folded chapters, and how it was made."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from nbformat import NotebookNode

from featurebook.command.report.chapters import Chapter, render_chapters
from featurebook.command.report.outputs import Block
from featurebook.command.report.rerun import rerun_command
from featurebook.command.report.templating import fill
from featurebook.locations import BUILT_IN
from featurebook.parameters import AUTO, PARAMETERS

Results: TypeAlias = Mapping[str, Any]
"""The contents of `results.json`."""

ID = re.compile(r'<[^<>]* id="([^"]*)"')
CHAPTER_LINK = re.compile(
    r'<a href="#(?P<anchor>(?P<chapter>chapter-\d+)[^"]*)">(?P<text>.*?)</a>', re.DOTALL
)


@dataclass(frozen=True)
class SweepLink:
    """Where a report stands in a sweep: its setting's name, and the address of the comparison."""

    name: str
    href: str


@dataclass(frozen=True)
class ParameterRow:
    """A line of the table of parameters. `chosen` is the column that "auto" led to, if known."""

    name: str
    value: str
    chosen: str
    meaning: str


def render_report(
    notebooks: Mapping[str, NotebookNode],
    results: Results,
    *,
    code: bool,
    sweep: SweepLink | None = None,
    edited: bool = False,
) -> str:
    """The whole page.

    Parameters
    ----------
    notebooks : mapping
        The executed notebooks in order, by the stems of their file names.
    results : mapping
        The contents of `results.json`, with at least `source`, `parameters` and `versions`.
    code : bool
        False leaves out the code, the lessons and the exercises.
    sweep : SweepLink, optional
        The sweep that this run is part of.
    edited : bool
        Whether the notebooks are the user's own copies.
    """
    parameters = results["parameters"]
    chapters = render_chapters(notebooks, code=code)
    page = fill(
        "report.html",
        source=results["source"],
        built_in=parameters["data"] in BUILT_IN,
        sweep=sweep,
        code=code,
        edited=edited,
        opening=_opening(chapters),
        findings=[chapter for chapter in chapters if chapter.quoted.get("finding")],
        chapters=[chapter for chapter in chapters if chapter.blocks],
        parameters=_parameter_rows(parameters, results.get("roles", {})),
        command=rerun_command(parameters, code=code, edited=edited),
        versions=results["versions"],
    )
    return _mend_links(str(page))


def _opening(chapters: list[Chapter]) -> Mapping[str, list[Block]]:
    """For each tag, the outputs of the cells that carry it, in the order of the chapters."""
    opening = defaultdict[str, list[Block]](list)
    for chapter in chapters:
        for tag, blocks in chapter.quoted.items():
            opening[tag] += blocks
    return opening


def _parameter_rows(
    parameters: Mapping[str, object], roles: Mapping[str, str]
) -> list[ParameterRow]:
    rows = []
    for name, value in parameters.items():
        text = ", ".join(value) if isinstance(value, list) else str(value)
        chosen = roles.get(name, "") if value == AUTO else ""
        meaning = "the table" if name == "data" else PARAMETERS[name].meaning
        if text:
            rows.append(ParameterRow(name, text, chosen, meaning))
    return rows


def _mend_links(page: str) -> str:
    """A link to a section that was left out goes to its chapter, or failing that nowhere."""
    ids = set(ID.findall(page))

    def mended(link: re.Match[str]) -> str:
        for anchor in (link["anchor"], link["chapter"]):
            if anchor in ids:
                return f'<a href="#{anchor}">{link["text"]}</a>'
        return link["text"]

    return CHAPTER_LINK.sub(mended, page)
