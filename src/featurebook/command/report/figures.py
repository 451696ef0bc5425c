"""Images, held in the page itself."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass

from featurebook.command.report.templating import fill

IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class Figure:
    """An image with its caption. A template shows it as a figure that a tap enlarges."""

    address: str
    name: str
    title: str
    alt: str

    def __html__(self) -> str:
        return fill("figure.html", figure=self)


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
