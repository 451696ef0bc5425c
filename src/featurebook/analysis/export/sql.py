"""A model as one SELECT. Each of its stages adds columns to those of the stage before."""

import re
from collections import defaultdict
from decimal import Decimal
from itertools import count

import sqlglot
from sqlglot import exp

from featurebook.analysis.model import ClassOutcome, Model
from featurebook.formulas.sql import SqlWriter, in_steps, lowered
from featurebook.formulas.tree import (
    Column,
    Expression,
    Lookup,
    Named,
    call,
    parts_of,
    rewrite,
    walk,
)
from featurebook.names import fold, match_name
from featurebook.tables.schema import ColumnSchema

DIALECTS = [dialect.value for dialect in sqlglot.Dialects if dialect.value]
LARGEST = 1e308  # NaN and infinity, which some engines store, are not below this
NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,9})?")
NAME_BYTES = {"postgres": 63}
# These would paste a stage's formulas into each later use of its columns, many times over.
MATERIALISE = ("postgres", "sqlite")
# A join would shuffle the rows, which these otherwise keep in order.
RENUMBER = ("duckdb", "postgres")


def sql_of(model: Model, dialect: str, table: str) -> str:
    """The query, from the raw columns of `table` to what `featurebook apply` writes."""
    query = _Query(model, match_name(dialect, DIALECTS, "dialect"), table)
    return query.select().sql(query.dialect, pretty=True, copy=False) + ";\n"


def _as_numbers(levels: tuple[str, ...]) -> dict[str, str]:
    """The level that a database's number stands for: 7 for 007 or 7.0, and 1 for true."""
    if set(map(fold, levels)) == {"false", "true"}:
        return {str(int(fold(level) == "true")): level for level in levels}
    if not all(NUMBER.fullmatch(level) for level in levels):
        return {}
    numbers = {format(Decimal(level).normalize(), "f"): level for level in levels}
    return numbers if len(numbers) == len(levels) else {}


class _Query:
    def __init__(self, model: Model, dialect: str, table: str) -> None:
        self.model = model
        self.dialect = dialect
        self.table = table
        self.taken: set[str] = set()
        self.columns: dict[Expression, exp.Expr] = {}
        self.stages: dict[str, exp.Expr] = {}
        self.schemas = {column.name: column for column in model.schema.columns}
        caseless = {
            Column(name)
            for name, column in self.schemas.items()
            if 0 < len(column.levels) == len(set(map(fold, column.levels)))
        }
        self.writer = SqlWriter(dialect, self.columns, caseless)

    def select(self) -> exp.Select:
        model = self.model
        features = [Named(each.name, rewrite(each.expression, in_steps)) for each in model.formulas]
        steps = model.outcome.steps([self.score(features, n) for n in range(len(model.intercepts))])

        # What is shown is named first, and so keeps its name.
        results: list[exp.Expr] = [self.name(name) for name in model.outcome.names]
        identifiers = {name: self.name(name) for name in model.schema.identifiers}
        self.columns.update(zip(steps, results, strict=False))
        self.columns.update({feature: self.name(feature.name) for feature in features})

        inputs = [self.raw(name).as_(column.this) for name, column in identifiers.items()]
        nodes = dict.fromkeys(node for node in walk(*features) if isinstance(node, Column | Lookup))
        inputs += [self.input(self.schemas[n.name]) for n in nodes if isinstance(n, Column)]
        lookups = [node for node in nodes if isinstance(node, Lookup)]
        order = [self.name("row_number")] if lookups and self.dialect in RENUMBER else []
        inputs += [exp.Window(this=exp.RowNumber()).as_(column.this) for column in order]
        parts = [exp.to_identifier(part, quoted=True) for part in reversed(self.table.split("."))]
        table = exp.Table(**dict(zip(["this", "db", "catalog"], parts, strict=False))).as_("source")
        last = self.stage(exp.select(*inputs or [exp.null().as_("nothing")]).from_(table), "inputs")
        if lookups:
            last = self.stage(self.joined(last, lookups), "looked_up")
        last = self.computed(last, [*features, *steps])

        if isinstance(model.outcome, ClassOutcome):
            results[-1] = self.decision(model.outcome, results[:-1]).as_(results[-1].this)
        explained = [self.columns[feature].copy() for feature in features]
        for column, formula in zip(explained, model.formulas, strict=True):
            if formula.words != formula.name:
                column.add_comments(["".join(filter(str.isprintable, formula.words))])
        query = exp.select(*identifiers.values(), *results, *explained).from_(last)
        for name, stage in self.stages.items():
            query.with_(name, stage, materialized=self.dialect in MATERIALISE or None, copy=False)
        return query.order_by(*order, copy=False) if order else query

    def name(self, wanted: str) -> exp.Column:
        """A column whose name no other has, in any case, and that the engine will not cut."""
        for copy in count(1):
            suffix = f"_{copy}" if copy > 1 else ""
            room = NAME_BYTES.get(self.dialect, 1_000) - len(suffix)
            name = wanted.encode()[:room].decode(errors="ignore") + suffix
            if name.casefold() not in self.taken:
                break
        self.taken.add(name.casefold())
        return exp.column(name, quoted=True)

    def line(self, value: exp.Expr, column: exp.Expr) -> exp.Expr:
        """A column on one line. sqlglot's own layout would give three lines to each bracket."""
        text = value.sql(self.dialect)
        if "\n" not in text:  # a line break within a level must not be indented
            value = exp.Var(this=text)
        return exp.Alias(this=value, alias=column.this.copy())

    def stage(self, select: exp.Expr, name: str) -> str:
        self.stages[f"featurebook_{name}"] = select  # a plain name might hide the user's table
        return f"featurebook_{name}"

    def raw(self, name: str) -> exp.Column:
        # SQLite would take the bare name of a missing column for a text.
        return exp.column(exp.to_identifier(name, quoted=True), table="source")

    def input(self, column: ColumnSchema) -> exp.Expr:
        """The column as `apply` reads it, with NULL for a placeholder or an empty text."""
        kind = "text" if column.kind == "category" else column.kind
        value = self.writer.template(kind, self.raw(column.name))
        levels = set(column.levels)
        if as_numbers := _as_numbers(column.levels):
            value = self.writer.template("whole", value)
            respelt = exp.case(value)
            for number, level in as_numbers.items():
                if number not in levels:
                    respelt.when(exp.convert(number), exp.convert(level), copy=False)
            value = respelt.else_(value.copy()) if respelt.args["ifs"] else value
        if kind == "number":
            is_known: exp.Expr = exp.Abs(this=value.copy()) < self.writer.constant(LARGEST)
            for placeholder in column.placeholders:
                is_known = is_known.and_(value.neq(self.writer.constant(placeholder)))
            value = exp.case().when(is_known, value)
        self.columns[Column(column.name)] = name = self.name(f"raw_{column.name}")
        return self.line(value, name)

    def joined(self, last: str, lookups: list[Lookup]) -> exp.Select:
        """Each look-up is a small table. Those of one column with the same levels share it."""
        tables = defaultdict(list)
        for lookup in lookups:
            tables[lookup.of, tuple(lookup.numbers)].append(lookup)
        select = exp.select(f"{last}.*").from_(last)
        for number, ((of, levels), members) in enumerate(tables.items(), start=1):
            spelt = lowered if of in self.writer.caseless else lambda text: text
            rows = [
                (
                    spelt(exp.Literal.string(level)),
                    *(self.writer.constant(one.numbers[level]) for one in members),
                )
                for level in levels
            ]
            # SQLite gives the columns these names, and lets no query give them others.
            names = [f"column{place}" for place in range(1, len(members) + 2)]
            values = exp.values(rows, "known", None if self.dialect == "sqlite" else names)
            name = self.stage(exp.select(*names).from_(values, copy=False), f"levels_{number}")
            matches = exp.column(names[0], name).eq(spelt(self.writer.number(of)))
            select.join(name, on=matches, join_type="left", copy=False)
            for lookup, value in zip(members, names[1:], strict=True):
                default = self.writer.constant(lookup.default)
                self.columns[lookup] = column = self.name("lookup")
                found = self.writer.template("fill", exp.column(value, name), default)
                select.select(self.writer.template("number", found).as_(column.this), copy=False)
        return select

    def computed(self, last: str, outputs: list[Named]) -> str:
        """Add each step in the first stage that has all that it needs."""
        depths: dict[Expression, int] = {}

        def deepest(node: Expression) -> int:
            found = (depths[p] if isinstance(p, Named) else deepest(p) for p in parts_of(node))
            return max(found, default=0)

        stages = defaultdict(list)
        for step in walk(*outputs):
            if isinstance(step, Named):
                depths[step] = deepest(step) + 1
                if step not in self.columns:
                    self.columns[step] = self.name(step.name)
                value = self.writer.template("number", self.writer.number(step.expression))
                stages[depths[step]].append(self.line(value, self.columns[step]))
        for number, added in sorted(stages.items()):
            select = exp.select("*", *added, copy=False).from_(last, copy=False)
            last = self.stage(select, f"step_{number}")
        return last

    def score(self, features: list[Named], line: int) -> Expression:
        terms = zip(features, self.model.centres, self.model.slopes[line], strict=True)
        products = [call("*", slope, feature - centre) for feature, centre, slope in terms]
        return Named("score", call("+", self.model.intercepts[line], *products))

    def decision(self, outcome: ClassOutcome, probabilities: list[exp.Expr]) -> exp.Expr:
        chances = dict(zip(outcome.classes, probabilities, strict=True))
        is_caught = chances.pop(outcome.positive) >= self.writer.constant(outcome.threshold)
        case = exp.case().when(is_caught, exp.convert(outcome.positive))
        *others, last = chances
        best = exp.func("GREATEST", *chances.values(), dialect=self.dialect)
        for label in others:
            case = case.when(chances[label] >= best, exp.convert(label), copy=False)
        return case.else_(exp.convert(last))
