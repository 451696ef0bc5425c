"""Images, held in the page itself."""

import base64
import re
from collections.abc import Mapping
from html import escape, unescape
from urllib.parse import unquote

from markupsafe import Markup
from nbformat import NotebookNode

IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
PASTED_IMAGE = re.compile(r"""src=(["'])attachment:(?P<name>.*?)\1""")
# The checkbox lets a tap enlarge the image with no script. A wide screen has no need of it.
FIGURE = Markup("""<figure>
<label class="zoom"><input type="checkbox" aria-label="Enlarge {name}">
<img src="{address}" alt="{alt}"></label>
<figcaption><b>{name}.</b> {title}</figcaption>
</figure>""")


def figure(output: NotebookNode, name: str) -> Markup:
    about = output.metadata.get(image_type(output.data), {})
    words = {"title": about.get("title", ""), "alt": about.get("alt", name)}
    return FIGURE.format(name=name, address=_data_address(output.data), **words)


def embed_pasted_images(markup: str, attachments: Mapping[str, Mapping[str, str]]) -> str:
    """Jupyter keeps a pasted image in its cell, under a name. The page needs the image itself."""

    def embedded(link: re.Match[str]) -> str:
        formats = attachments.get(unquote(unescape(link["name"])), {})
        return f'src="{escape(_data_address(formats))}"'

    return PASTED_IMAGE.sub(embedded, markup)


def image_type(formats: Mapping[str, object]) -> str:
    """The best of an output's formats that is an image, or "" if none is."""
    return next((kind for kind in IMAGE_TYPES if kind in formats), "")


def _data_address(formats: Mapping[str, str]) -> str:
    """An address that holds the image. A notebook stores SVG as text, and the rest as base64."""
    kind = image_type(formats)
    content = formats.get(kind, "").strip()
    if content.startswith("<"):
        content = base64.b64encode(content.encode()).decode()
    return f"data:{kind};base64,{content}"
