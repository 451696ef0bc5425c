"""Turn a formula's text into Python's syntax tree, forgiving the spellings of SQL and pandas."""

import ast
import re
import warnings

from featurebook.errors import InputError

NAME = r"`(?P<ticked>(?:[^`]|``)*)`|(?P<word>[^\W\d][\w.]*)"
TOKEN = re.compile(
    rf"""{NAME}
    | ‘(?P<curly>[^’]*)’
    | (?P<literal> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | [\d.]+(?:[eE][-+]?\d+)? )
    | (?P<symbol> [<>!=]= | <> | && | \|\| | \s+ | [=&|~!^×−\#] )""",
    re.VERBOSE,
)
KEYWORDS = ("and", "or", "not", "in", "if", "else")
SPELLINGS = {
    "=": "==",
    "<>": "!=",
    "&": " and ",
    "&&": " and ",
    "|": " or ",
    "||": " or ",
    "~": " not ",
    "!": " not ",
    "^": "**",
    "×": "*",
    "−": "-",
    "#": "?",  # Python would drop the rest of the line as a comment
}


def name_in(match: re.Match[str]) -> str:
    """The name that `NAME` matched."""
    return match["word"] or match["ticked"].replace("``", "`")


def syntax_of(text: str) -> ast.expr:
    """The syntax tree, in which a name may be any text. Nothing is run."""
    names: dict[str, str] = {}

    def respell(match: re.Match[str]) -> str:
        token = match[0]
        if match["literal"]:
            return token
        if match["curly"] is not None:
            return repr(match["curly"])
        if match["symbol"]:
            return " " if token.isspace() else SPELLINGS.get(token, token)
        if token.lower() in KEYWORDS:
            return f" {token.lower()} "
        stand_in = f"name_{len(names)}"
        names[stand_in] = name_in(match)
        return f" {stand_in} "

    try:
        with warnings.catch_warnings(action="ignore"):  # such as of a backslash in a level
            tree = ast.parse(TOKEN.sub(respell, text).strip(), mode="eval")
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except (SyntaxError, ValueError) as error:
        if "too many nested" in str(error):
            raise too_deep() from None
        raise InputError(
            "It cannot be read. Check its brackets, quotes and operators, and put a name that has "
            "spaces or signs between backticks."
        ) from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree.body


def too_deep() -> InputError:
    return InputError("It is nested too deeply. Split it into several formulas.")
