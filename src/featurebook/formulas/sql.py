"""Write an expression as SQL, with sqlglot. A gap is NULL, and so may be a condition that fails."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce

import sqlglot
from sqlglot import exp

from featurebook.errors import InputError
from featurebook.formulas.functions import CONDITIONS, WORD_CHARACTERS
from featurebook.formulas.text import number_text
from featurebook.formulas.tree import Call, Column, Constant, Expression, Named
from featurebook.wording import listed

CHAINS = {"+": exp.Add, "*": exp.Mul, "and": exp.And, "or": exp.Or}
REPEATING = ("**", "clip", "log", "exp", "min", "max")  # their SQL has an argument more than once
# From the loosest operators to the tightest.
PRECEDENCE = (exp.Or, exp.And, exp.Not, exp.Predicate, exp.Add | exp.Sub, exp.Binary)
LONGEST_CHAIN = 50  # engines limit how deep an expression may be

# Templates of the arguments a, b and c, in DuckDB's dialect, from which sqlglot translates them.
# PostgreSQL stops at a result that does not exist, or is too small to hold, so none is asked for.
PORTABLE = {
    **{operator: f"a {operator} b" for operator in ("-", "<", "<=", ">", ">=")},
    "/": "a / NULLIF(b, 0)",
    "**": "CASE WHEN a > 0 OR a = 0 AND b >= 0 OR a < 0 AND b = FLOOR(b) THEN POWER(a, b) END",
    "square": "POWER(a, 2)",
    "not": "NOT COALESCE(a, FALSE)",
    "where": "CASE WHEN a THEN b ELSE c END",
    "missing": "a IS NULL",
    "known": "a IS NOT NULL",
    "holds": "a <> 0",
    "fill": "COALESCE(a, b)",
    "clip": "CASE WHEN a < b THEN b WHEN a > c THEN c ELSE a END",
    "abs": "ABS(a)",
    "log": "CASE WHEN a > 0 THEN LN(a) END",
    "exp": "CASE WHEN a < -200 THEN 0 WHEN a < 709.78 THEN EXP(a) END",
    "length": "LENGTH(a)",
    "number": "CAST(a AS DOUBLE)",
    "text": "NULLIF(TRIM(CAST(a AS TEXT)), '')",
    "whole": "CASE WHEN a LIKE '%.0' THEN SUBSTRING(a, 1, LENGTH(a) - 2) ELSE a END",
}
EXTRACTED = {
    "date": "CAST(a AS TIMESTAMP)",
    **{part: f"EXTRACT({part} FROM a)" for part in ("year", "month", "hour")},
    "day_of_year": "EXTRACT(DOY FROM a)",
    "weekday": "EXTRACT(ISODOW FROM a) - 1",
}
STRFTIME = {"year": "%Y", "month": "%m", "hour": "%H", "day_of_year": "%j"}
# Dates and patterns do not translate safely, so each dialect that was run has its own.
NATIVE = {
    "duckdb": EXTRACTED
    | {
        "days_between": "DATE_DIFF('microsecond', a, b) / 864e8",
        "contains": "REGEXP_MATCHES(' ' || LOWER(a) || ' ', b)",
    },
    "postgres": EXTRACTED
    | {
        "days_between": "CAST(EXTRACT(EPOCH FROM b - a) AS DOUBLE PRECISION) / 86400",
        "contains": "(' ' || LOWER(a) || ' ') ~ b",
    },
    "spark": EXTRACTED
    | {
        "date": "CAST(a AS TIMESTAMP_NTZ)",
        "weekday": "WEEKDAY(a)",
        "days_between": "TIMESTAMPDIFF(MICROSECOND, a, b) / 864e8",
        "contains": "(' ' || LOWER(a) || ' ') RLIKE b",
    },
    "sqlite": {
        "date": "a",
        **{part: f"CAST(STRFTIME('{code}', a) AS INTEGER)" for part, code in STRFTIME.items()},
        "weekday": "(STRFTIME('%w', a) + 6) % 7",
        "days_between": "ROUND((JULIANDAY(b) - JULIANDAY(a)) * 864e5) / 864e5",
        "contains": "(' ' || LOWER(a) || ' ') GLOB b",
    },
}


@dataclass(frozen=True)
class SqlWriter:
    """Writes expressions over the columns of an earlier SELECT."""

    dialect: str
    columns: Mapping[Expression, exp.Expr]  # what stands for a raw column, a step or a look-up
    caseless: Collection[Column]  # the categories whose levels are the same in any case

    def template(self, name: str, *arguments: exp.Expr) -> exp.Expr:
        if name in PORTABLE:
            form = _parsed(PORTABLE[name], "duckdb")
        elif self.dialect in NATIVE:
            form = _parsed(NATIVE[self.dialect][name], self.dialect)
        else:
            raise InputError(
                f"This model uses dates or words, which can be written only for {listed(NATIVE)}. "
                "Give --dialect one of those."
            )
        values = dict(zip("abc", arguments, strict=False))

        def filled(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            return _enclosed(values[node.name].copy(), type(node.parent))

        return form.transform(filled)

    def number(self, node: Expression) -> exp.Expr:
        match node:
            case Constant(value):
                return self.constant(value)
            case Call(function) if function in CONDITIONS:
                return self.template("where", self.condition(node), *map(self.constant, (1, 0)))
            case Call("+" | "*" as function, parts):
                return _chain(function, list(map(self.number, parts)))
            case Call("min" | "max" as function, parts):
                return self.extreme(exp.Least if function == "min" else exp.Greatest, parts)
            case Call("**", (base, Constant(2))):
                return self.template("square", self.number(base))
            case Call("clip", (value, Constant(float(one)), Constant(float(two)))) if one <= two:
                return self.template("clip", self.number(value), *map(self.constant, (one, two)))
            case Call("clip", (value, low, high)):
                return self.number(Call("min", (Call("max", (value, low)), high)))
            case Call("where", (condition, *values)):
                return self.template("where", self.condition(condition), *map(self.number, values))
            case Call("days_between", days):
                dates = [self.template("date", self.number(day)) for day in days]
                return self.template("days_between", *dates)
            case Call(function, arguments):
                return self.template(function, *map(self.number, arguments))
        return self.columns[node].copy()

    def condition(self, node: Expression) -> exp.Expr:
        match node:
            case Call("and" | "or" as function, parts):
                return _chain(function, list(map(self.condition, parts)))
            case Call("not", (part,)):
                return self.template("not", self.condition(part))
            case Call("==" | "in", (value, *wanted)):
                left, *right = (_enclosed(self.number(part), exp.EQ) for part in (value, *wanted))
                if value in self.caseless and all(isinstance(one, Constant) for one in wanted):
                    left, *right = map(lowered, (left, *right))
                return left.isin(*right) if right[1:] else exp.EQ(this=left, expression=right[0])
            case Call("contains", (text, Constant(str(word)))):
                return self.template("contains", self.number(text), self.pattern(word))
            case Call(function, arguments) if function in CONDITIONS:
                return self.template(function, *map(self.number, arguments))
        return self.template("holds", self.number(node))

    def constant(self, value: float | str) -> exp.Expr:
        if isinstance(value, str):
            return exp.Literal.string(value)
        text = number_text(value)
        is_small_integer = float(value).is_integer() and abs(value) < 1e4  # others might overflow
        if "e" not in text and not is_small_integer:
            # Elsewhere, 0.1 is a decimal, which may not become the nearest float.
            text = repr(float(value)) if self.dialect in ("postgres", "sqlite") else f"{text}e0"
        return exp.Literal(this=text, is_string=False)

    def extreme(self, function: type[exp.Func], parts: Sequence[Expression]) -> exp.Expr:
        """Engines differ on the least of a number and a gap, so gaps are looked for first."""
        first, *others = map(self.number, parts)
        unsure = [part for part in parts if not isinstance(part, Constant)] or parts
        known = [self.template("known", self.number(part)) for part in unsure]
        ignores = sqlglot.Dialect.get_or_raise(self.dialect).LEAST_GREATEST_IGNORES_NULLS
        value = function(this=first, expressions=others, ignore_nulls=ignores)
        return exp.case().when(_chain("and", known), value)

    def pattern(self, word: str) -> exp.Expr:
        """The whole word. Some engines lower only ASCII, so other letters get both cases."""
        is_glob = self.dialect == "sqlite"
        pattern = ""
        for letter in word:
            cases = sorted(c for c in {letter, letter.lower(), letter.upper()} if len(c) == 1)
            if (len(cases) > 1 and not letter.isascii()) or (is_glob and letter in "*?["):
                pattern += f"[{''.join(cases)}]"
            else:
                pattern += letter.lower() if is_glob else re.escape(letter.lower())
        pattern = f"[^{WORD_CHARACTERS}]{pattern}[^{WORD_CHARACTERS}]"
        return exp.Literal.string(f"*{pattern}*" if is_glob else pattern)


def in_steps(node: Expression) -> Expression:
    """For `rewrite`: a call with steps wherever repeats within repeats would multiply the SQL."""
    if not isinstance(node, Call) or node.function not in REPEATING:
        return node
    parts = (Named("part", part) if _repeats(part) else part for part in node.arguments)
    return Call(node.function, tuple(parts))


def _repeats(node: Expression) -> bool:
    if not isinstance(node, Call):
        return False
    return node.function in REPEATING or any(map(_repeats, node.arguments))


def lowered(text: exp.Expr) -> exp.Expr:
    if text.is_string and text.name.isascii():
        return exp.Literal.string(text.name.lower())
    return exp.Lower(this=text)


@cache
def _parsed(template: str, dialect: str) -> exp.Expr:
    return sqlglot.parse_one(template, dialect=dialect)


def _enclosed(node: exp.Expr, parent: type) -> exp.Expr:
    """In brackets, unless it binds more tightly than the operator that it is given to."""
    inner, outer = (
        next((rank for rank, kinds in enumerate(PRECEDENCE) if issubclass(kind, kinds)), None)
        for kind in (type(node), parent)
    )
    is_loose = inner is not None and outer is not None and inner <= outer
    return exp.Paren(this=node) if is_loose else node


def _chain(function: str, parts: list[exp.Expr]) -> exp.Expr:
    if len(parts) > LONGEST_CHAIN:
        middle = len(parts) // 2
        parts = [_chain(function, parts[:middle]), _chain(function, parts[middle:])]
    operator = CHAINS[function]
    parts = [_enclosed(part, operator) for part in parts]
    return reduce(lambda left, right: operator(this=left, expression=right), parts)
