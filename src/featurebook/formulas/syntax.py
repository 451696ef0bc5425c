"""Turn a formula's text into Python's syntax tree, with the spellings of SQL and pandas too."""

import ast
import re
import warnings

from featurebook.errors import InputError

NAME = r"`(?P<ticked>(?:[^`]|``)*)`|(?P<word>[^\W\d][\w.]*)"
TOKEN = re.compile(
    rf"""{NAME}
    | (?P<literal> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | [\d.]+(?:[eE][-+]?\d+)? )
    | [<>!=]= | <> | [\s=&|~^\#]""",
    re.VERBOSE,
)
KEYWORDS = ("and", "or", "not", "in")
SPELLINGS = {"=": "==", "<>": "!=", "&": "and", "|": "or", "~": "not", "^": "**"}
SPELLINGS["#"] = "?"  # refused, where Python would drop the rest of the line as a comment


def name_in(match: re.Match[str]) -> str:
    """The name that `NAME` matched."""
    return match["word"] or match["ticked"].replace("``", "`")


def syntax_of(text: str) -> ast.expr:
    """The syntax tree, in which a name may be any text. Nothing is run."""
    names: dict[str, str] = {}

    def respell(match: re.Match[str]) -> str:
        token = match[0].lower()
        if match.lastgroup == "literal":
            return match[0]
        if match.lastgroup is None or token in KEYWORDS:
            return f" {SPELLINGS.get(token, token).strip()} "
        stand_in = f"name_{len(names)}"
        names[stand_in] = name_in(match)
        return f" {stand_in} "

    try:
        with warnings.catch_warnings(action="ignore"):  # such as of a backslash in a level
            tree = ast.parse(TOKEN.sub(respell, text).strip(), mode="eval")
    except (SyntaxError, ValueError):
        raise InputError(
            "It cannot be read. Check its brackets, quotes and operators, and put a name that has "
            "spaces or signs between backticks."
        ) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree.body
