"""Make HTML tables fit a phone and a sheet of paper, without breaking a number."""

import re
from collections.abc import Callable
from html import unescape
from itertools import zip_longest

from markupsafe import Markup

TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
CELL = re.compile(r"<(?P<tag>t[dh])\b.*?</(?P=tag)>", re.DOTALL)
BARE_CELL = re.compile(r"<(t[dh])>")
TAG = re.compile(r"<[^>]*>")
TAG_OR_ENTITY = re.compile(r"(<[^>]*>|&#?\w+;)")
PANDAS_STYLES = re.compile(r'<style.*?</style>| style="text-align: right;"', re.DOTALL)

NUMBER = re.compile(r"(?<![\w.])[-+−]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?%?(?!\w)")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
UNBROKEN = re.compile(f"{NUMBER.pattern}|{FLAG.pattern}")
# A name of over 20 characters may break: after an underscore or a stop, or else every 12.
LONG_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]{20,}")
PIECE_OF_NAME = re.compile(r"[^_.]{1,12}[_.]*")
LONGEST_LABEL = 20  # characters; a cell with more reads as prose
CELL_PADDING = 2  # in characters, as printed


def fit_tables(markup: str) -> Markup:
    """Put each table in a frame that scrolls sideways, in the report's own style."""
    plain = PANDAS_STYLES.sub("", str(markup))
    return Markup(TABLE.sub(lambda table: _framed(table[0]), plain))


def keep_numbers_whole(markup: str) -> str:
    """A browser would otherwise end a line inside 3e-09, or after the dashes of -1 or --cost."""
    return _edit_text(markup, lambda text: UNBROKEN.sub(r'<span class="number">\g<0></span>', text))


def _framed(table: str) -> str:
    table = table.replace("<th></th>", "<td></td>")  # screen readers stumble on an empty header
    table = _edit_text(_align_prose(table), _let_long_names_break)
    frame = f'<div class="scroll" tabindex="0" style="--characters: {_least_width(table)}">'
    return f"{frame}{keep_numbers_whole(table)}</div>"


def _edit_text(markup: str, edit: Callable[[str], str]) -> str:
    """Edit what lies between the tags and entities, which are the odd pieces of the split."""
    pieces = TAG_OR_ENTITY.split(markup)
    pieces[::2] = [edit(text) for text in pieces[::2]]
    return "".join(pieces)


def _let_long_names_break(text: str) -> str:
    return LONG_NAME.sub(lambda name: PIECE_OF_NAME.sub(r"\g<0><wbr>", name[0]), text)


def _columns(table: str) -> list[list[re.Match[str]]]:
    """The cells of each column, matched from the right: a tall header skips cells on the left."""
    rows = [list(CELL.finditer(table, *row.span()))[::-1] for row in ROW.finditer(table)]
    return [list(filter(None, column)) for column in zip_longest(*rows)]


def _words(cell: re.Match[str]) -> list[str]:
    return unescape(TAG.sub(" ", cell[0])).split()


def _align_prose(table: str) -> str:
    """Numbers and single words line up on the right, but a column of long texts on the left."""
    starts = set()
    for column in _columns(table):
        texts = [" ".join(_words(cell)) for cell in column if cell["tag"] == "td"]
        if any(len(text) > LONGEST_LABEL for text in texts):
            starts |= {cell.start() for cell in column}
    return BARE_CELL.sub(
        lambda tag: f'<{tag[1]} class="words">' if tag.start() in starts else tag[0], table
    )


def _least_width(table: str) -> int:
    """How many characters wide the table is, with every cell wrapped as far as it can be.

    Paper does not scroll, so the style sheet shrinks a table until that many fit across it.
    """
    words = ([word for cell in column for word in _words(cell)] for column in _columns(table))
    return sum(max(map(len, own), default=0) + CELL_PADDING for own in words)
