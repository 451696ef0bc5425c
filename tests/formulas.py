"""Evaluate a printed formula as a reader would, with none of the package's own code."""

import re

import numpy as np

FUNCTIONS = {"clip": np.clip, "exp": np.exp, "log": np.log, "max": np.maximum}


def evaluate(formula, table):
    """A name is a column of `table`. In backticks it may be any text, with ` written twice."""
    columns = {name: table[name].to_numpy() for name in table}

    def look_up(match):
        return f"COLUMNS[{match[1].replace('``', '`')!r}]"

    python = re.sub(r"`((?:[^`]|``)*)`", look_up, formula)
    return eval(python, {"__builtins__": {}}, columns | FUNCTIONS | {"COLUMNS": columns})
