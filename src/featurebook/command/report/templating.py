"""Fill the templates. A value is escaped unless it is `Markup`, so users' text stays text."""

import jinja2

from featurebook.command.report.tables import fit_tables

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("featurebook.command.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["fit_tables"] = fit_tables


def fill(template: str, **values: object) -> str:
    return TEMPLATES.get_template(template).render(values)
