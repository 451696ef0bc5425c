"""Assemble the page: the report, any chapters, and how it was made."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode

from featurebook.command.chapters import REPORT_NOTEBOOK
from featurebook.command.jobs import SWEEP_INDEX, Options, Results
from featurebook.command.report.chapters import render_chapters, render_findings
from featurebook.command.report.rerun import rerun_command
from featurebook.command.report.templating import fill
from featurebook.locations import BUILT_IN
from featurebook.parameters import AUTO, PARAMETERS

ID = re.compile(r'<[^<>]* id="([^"]*)"')
CHAPTER_LINK = re.compile(
    r'<a href="#(?P<anchor>(?P<chapter>chapter-\d+)[^"]*)">(?P<text>.*?)</a>', re.DOTALL
)


def render_report(
    notebooks: Mapping[str, NotebookNode],
    results: Results,
    options: Options,
    setting: str = "",
    lesson_notes: Sequence[str] = (),
) -> str:
    """The whole page.

    Parameters
    ----------
    notebooks : mapping
        The executed notebooks in order, by their files' names.
    results : mapping
        The contents of `results.json`, with at least `source`, `parameters` and `versions`.
    options : Options
    setting : str
        The run's name within a sweep.
    lesson_notes : sequence of str
        How the table of chapters 1 to 6 differs from the report's.
    """
    report = notebooks.get(REPORT_NOTEBOOK)
    lessons = {Path(name).stem: notebooks[name] for name in notebooks if name != REPORT_NOTEBOOK}
    anchors = {stem: f"chapter-{number}" for number, stem in enumerate(lessons, 1)}
    if report:
        anchors[Path(REPORT_NOTEBOOK).stem] = "report"
    findings, report_code = render_findings(report, anchors) if report else ([], [])
    parameters = results["parameters"]
    page = fill(
        "report.html",
        title=results.get("title", f"Feature engineering on {results['source']['name']}"),
        setting=setting,
        sweep_index=f"../{SWEEP_INDEX}",
        findings=findings,
        report_code=report_code if options.code else [],
        chapters=render_chapters(lessons, anchors, code=options.code),
        lesson_notes=lesson_notes,
        options=options,
        parameters=_parameter_rows(parameters),
        built_in=parameters["data"] in BUILT_IN,
        command=rerun_command(parameters, options),
        source=results["source"],
        versions=results["versions"],
    )
    return _mend_links(str(page))


def _parameter_rows(parameters: Mapping[str, object]) -> list[tuple[str, str, str]]:
    """The name, value and meaning of each parameter that has a value. The title names the table."""
    rows = []
    for name, value in parameters.items():
        text = "; ".join(value) if isinstance(value, list) else str(value)
        if name != "data" and text not in ("", AUTO):
            rows.append((name, text, PARAMETERS[name].meaning))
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
