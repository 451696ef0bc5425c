"""Images, held in the page itself."""

import base64
from collections.abc import Mapping

from markupsafe import Markup
from nbformat import NotebookNode

IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
# The checkbox lets a tap enlarge the image with no script. A wide screen has no need of it.
FIGURE = Markup("""<figure>
<label class="zoom"><input type="checkbox" aria-label="Enlarge {name}">
<img src="{address}" alt="{alt}"></label>
<figcaption><b>{name}.</b> {title}</figcaption>
</figure>""")


def figure(output: NotebookNode, name: str) -> Markup:
    about = output.metadata.get(image_type(output.data), {})
    words = {"title": about.get("title", ""), "alt": about.get("alt", name)}
    return FIGURE.format(name=name, address=data_address(output.data), **words)


def image_type(formats: Mapping[str, object]) -> str:
    """The best of an output's formats that is an image, or "" if none is."""
    return next((kind for kind in IMAGE_TYPES if kind in formats), "")


def data_address(formats: Mapping[str, str]) -> str:
    """An address that holds the image. A notebook stores SVG as text, and the rest as base64."""
    kind = image_type(formats)
    if not kind:
        return "data:,"
    content = formats[kind].strip()
    if content.startswith("<"):
        content = base64.b64encode(content.encode()).decode()
    return f"data:{kind};base64,{content}"
