"""Random formulas that use every node of the tree, and an awkward table to compute them on."""

import numpy as np
import pandas as pd

from featurebook.formulas.tree import Column, Constant, Lookup, Named, call

NUMBERS = ["a", 'it\'s "b" `c`', "class", "log"]
LEVELS = ["O'Neil", 'say "hi"', "back\\slash", "Émile", "two\nlines", "--", "/* no */"]
WORDS = ["study", "été", "a*b", "o'neil", "Red House"]
TEXTS = ["A Study", "studying", "L'ÉTÉ, study.", "a*b?", "aab", "the red house", "O'Neil_1", "日本"]
CONSTANTS = [0.0, 1.0, 2.0, -1.0, 0.5, -2.25, 0.1, 3.0]


def awkward_table(rows=60, seed=0):
    random = np.random.default_rng(seed)
    table = {name: random.choice([*CONSTANTS, 1.7, -0.3], rows) for name in NUMBERS}
    for name in ("shop", "depot"):
        table[name] = pd.Categorical(random.choice([*LEVELS, "unseen"], rows))
    table["title"] = pd.array(random.choice(TEXTS, rows), dtype="str")
    start = pd.Timestamp("1968-12-20") + pd.to_timedelta(random.integers(2e9, size=rows), "s")
    table["start"] = start.as_unit("us")
    table["end"] = (start + pd.to_timedelta(random.integers(-4, 9, rows) * 12, "h")).as_unit("us")
    table = pd.DataFrame(table)
    return table.mask(random.random(table.shape) < 0.15)


def random_formulas(count, seed=0, depth=3):
    random = np.random.default_rng(seed)
    steps = []

    def pick(choices):
        return choices[random.integers(len(choices))]

    def leaf():
        shop, title, start, end = map(Column, ["shop", "title", "start", "end"])
        plain = [*map(Column, NUMBERS), Constant(pick(CONSTANTS)), *steps[-1:]]
        other = [
            call("==", shop, pick([*LEVELS, Column("depot")])),
            call("in", shop, *LEVELS[:3]),
            call("in", Column("a"), 1, 0.1),
            call("missing", pick([shop, title, start])),
            call("contains", title, pick(WORDS)),
            call("length", title),
            call(pick(["month", "weekday", "hour"]), start),
            call(pick(["year", "day_of_year"]), start) / 500,
            call("days_between", start, end),
            call("<", call("days_between", "2001-02-03", end), 0),
            Lookup(shop, {level: pick(CONSTANTS) for level in LEVELS[: pick([2, 7])]}, 0.25),
            Lookup(title, {"A Study": 2.0, "a study": 3.0, "日本": -1.0}, 0.5),
        ]
        return pick(pick([plain, other]))

    arities = {
        **dict.fromkeys(["not", "missing", "abs", "log"], (1,)),
        **dict.fromkeys(["-", "/", "<", "<=", ">", ">=", "==", "fill"], (2,)),
        **dict.fromkeys(["+", "*", "min", "max", "and", "or"], (2, 3)),
        **dict.fromkeys(["where", "clip"], (3,)),
    }

    def grow(depth):
        if depth == 0:
            return leaf()
        function = pick([*arities, "**", "exp", "negative", "step"])
        if function == "**":
            return call("**", grow(depth - 1), pick([*CONSTANTS, Column("a")]))
        if function == "exp":
            return call("exp", call("min", grow(depth - 1), 3))
        if function == "negative":
            return call("-", 0, grow(depth - 1))
        if function == "step":
            expression = leaf() + grow(depth - 1)
            steps.append(Named(f"step {len(steps)}", expression))
            return steps[-1]
        return call(
            function, *(grow(random.integers(depth)) for _ in range(pick(arities[function])))
        )

    return [grow(random.integers(depth + 1)) for _ in range(count)]
