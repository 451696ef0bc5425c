"""Fill the templates. A value is escaped unless it is `Markup`, so users' text stays text."""

import jinja2
from markupsafe import Markup

from featurebook.command.report.tables import fit_tables

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("featurebook.command.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["fit_tables"] = lambda markup: Markup(fit_tables(str(markup)))


def fill(template: str, **values: object) -> Markup:
    return Markup(TEMPLATES.get_template(template).render(values))
