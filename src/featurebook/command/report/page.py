"""Assemble the page: the report, any chapters, and how it was made."""

import shlex
from collections.abc import Mapping

import jinja2
from nbformat import NotebookNode

from featurebook.command.report.cells import render_chapter, render_findings
from featurebook.command.report.prose import Prose
from featurebook.command.report.tables import fit_tables
from featurebook.command.requests import SWEEP_INDEX, Options, Request, flags_for
from featurebook.locations import BUILT_IN
from featurebook.parameters import AUTO, PARAMETERS

REPORT = "report"  # both the stem of its notebook's name and its id on the page
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("featurebook.command.report"),
    autoescape=True,  # of all but `Markup`, so that users' text stays text
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["fit_tables"] = fit_tables


def render_report(notebooks: Mapping[str, NotebookNode], request: Request, options: Options) -> str:
    """The whole page, from the executed notebooks in order, by the stems of their files' names."""
    lessons = [stem for stem in notebooks if stem != REPORT]
    anchors = {stem: f"chapter-{number}" for number, stem in enumerate(lessons, 1)}
    anchors[REPORT] = REPORT  # without a report, this is still the top of the page
    report = notebooks.get(REPORT, NotebookNode(cells=[]))
    findings, report_code = render_findings(report, Prose(REPORT, anchors))
    results = request.results
    table = results["parameters"]["data"]
    # With ./ in front, no file's name can be taken for a flag or a home folder.
    rerun = ["featurebook", "run", table if table in BUILT_IN else f"./{table}"]
    rerun += flags_for(results["parameters"], options)
    if options.notebooks:
        rerun += ["--notebooks", "notebooks"]  # where the footer asks its reader to put them
    return TEMPLATES.get_template("report.html").render(
        title=results.get("title", f"Feature engineering on {results['source']['name']}"),
        request=request,
        options=options,
        sweep_index=f"../{SWEEP_INDEX}",
        findings=findings,
        report_code=report_code,
        chapters=[
            render_chapter(notebooks[stem], Prose(stem, anchors), number, options.code)
            for number, stem in enumerate(lessons, 1)
        ],
        parameters=_parameter_rows(results["parameters"]),
        built_in=request.settings.data in BUILT_IN,
        command=shlex.join(rerun),
    )


def _parameter_rows(parameters: Mapping[str, object]) -> list[tuple[str, str, str]]:
    """The name, value and meaning of each parameter that has a value. The title names the table."""
    rows = []
    for name, value in parameters.items():
        text = "; ".join(value) if isinstance(value, list) else str(value)
        if name != "data" and text not in ("", AUTO):
            rows.append((name, text, PARAMETERS[name].meaning))
    return rows
