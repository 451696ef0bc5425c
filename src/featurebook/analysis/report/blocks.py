"""The pieces of a report, and how each looks in a notebook. Users' text is always escaped."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple, TypeAlias

import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.drawing.display import NO_MATHS


class Text(NamedTuple):
    """A block as plain text, and as HTML."""

    plain: str
    html: str


class Picture(NamedTuple):
    caption: Caption
    png: bytes


Block: TypeAlias = Text | Picture


def heading(words: str, level: int = 2, kind: str = "") -> Text:
    named = f' class="{kind}"' if kind else ""
    return Text(words, f"<h{level}{named}>{escape(words)}</h{level}>")


def paragraph(*sentences: str, kind: str = "") -> Text:
    """Empty sentences are left out. `kind` is the class by which the page styles it."""
    words = " ".join(filter(None, sentences))
    html = f"<p>{escape(words, quote=False)}</p>" if words else ""
    return Text(words, f'<div class="{kind}">{html}</div>' if kind else html)


def bullets(items: Sequence[str]) -> Text:
    lines = "".join(f"<li>{escape(item, quote=False)}</li>" for item in items)
    return Text("\n".join(f"- {item}" for item in items), f"<ul>{lines}</ul>" if items else "")


def code(*lines: str) -> Text:
    words = "\n".join(lines)
    return Text(words, f"<pre>{escape(words, quote=False)}</pre>")


def table(rows: Sequence[dict[str, str]]) -> Text:
    """The first cell of each row is its name."""
    frame = pd.DataFrame(rows).fillna("–")
    head = "".join(f"<th>{escape(name)}</th>" for name in frame.columns)
    lines = []
    for name, *cells in frame.itertuples(index=False):
        data = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        lines.append(f'<tr><th scope="row">{escape(name)}</th>{data}</tr>')
    html = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
    plain = "\n".join(" | ".join(cells) for cells in [list(frame.columns), *frame.to_numpy()])
    return Text(plain, html)


def as_output(texts: Sequence[Text]) -> dict[str, str]:
    """Several blocks as one output of a notebook."""
    shown = [text for text in texts if text.plain]
    html = "\n".join(text.html for text in shown)
    return {
        "text/plain": "\n\n".join(text.plain for text in shown),
        "text/html": f'<div class="said {NO_MATHS}">{html}</div>',
    }
