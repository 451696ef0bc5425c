"""Show sentences, tables and pictures in a notebook. Users' text is always escaped."""

import base64
import html

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from featurebook.drawing.captions import Caption
from featurebook.wording import number

PICTURE_WIDTH = 760  # pixels on the page; the file has more, for sharp screens
MOST_ROWS = 60
MOST_COLUMNS = 12
# Without these classes, JupyterLab would typeset whatever lies between two dollar signs.
NO_MATHS = "mathjax_ignore tex2jax_ignore"


def show_text(*paragraphs: str) -> None:
    body = "\n".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    data = {
        "text/plain": " ".join(paragraphs),
        "text/html": f'<div class="said {NO_MATHS}">{body}</div>',
    }
    display(data, raw=True)


def show_picture(png: bytes, caption: Caption) -> None:
    data = {"image/png": base64.b64encode(png).decode(), "text/plain": caption.title}
    about = {"alt": caption.alt_text, "title": caption.title, "width": PICTURE_WIDTH}
    display(data, metadata={"image/png": about}, raw=True)


def table_html(table: pd.DataFrame) -> str:
    """A table with one header row, where pandas would add a second for the index's name."""
    corner = table.index.name or table.columns.name
    table = table.set_axis(table.index.set_names([None] * table.index.nlevels))
    if table.columns.nlevels == 1:
        table = table.set_axis(table.columns.rename(corner), axis="columns")
    return table.to_html(
        na_rep="–",
        float_format=number,
        border=0,
        max_rows=MOST_ROWS,
        max_cols=MOST_COLUMNS,
        classes=NO_MATHS,
    )


def use_table_format() -> None:
    """Round what pandas shows, so that outputs read well and are the same on every machine."""
    pd.set_option("display.float_format", number)
    pd.set_option("display.width", 200)
    pd.set_option("display.max_colwidth", 300)
    shell = get_ipython()
    if shell is not None and shell.display_formatter is not None:
        shell.display_formatter.formatters["text/html"].for_type(pd.DataFrame, table_html)
