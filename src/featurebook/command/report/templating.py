"""Fill the templates. A value is escaped unless it is `Markup`, so users' text stays text."""

import jinja2
from markupsafe import Markup

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("featurebook.command.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def fill(template: str, **values: object) -> Markup:
    return Markup(TEMPLATES.get_template(template).render(values))
