"""Exported SQL and Python give what the model gives, on real engines."""

import ast
import re
import runpy
import sys
from dataclasses import replace

import engines
import numpy as np
import pandas as pd
import pytest
import sqlglot
from numpy.testing import assert_allclose
from random_formulas import LEVELS, awkward_table, random_formulas
from support import ROOT, featurebook

from featurebook import InputError, analyse
from featurebook.analysis.model import load
from featurebook.command.exporting import export
from featurebook.formulas.compute import compute
from featurebook.formulas.parse import kinds_of, parse_definition
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Formula, Named, call, columns_of, walk
from featurebook.tables.new_rows import from_frame
from featurebook.tables.schema import ColumnSchema

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # of the unseen levels

STORED = ROOT / "tests/stored"
CLOSE = {"rtol": 1e-9, "atol": 1e-9}
TABLE = 'the "new" rows'
SHOP = 'shop\'s "name" /* in full, which is long enough for PostgreSQL to cut */'


@pytest.fixture(
    scope="module",
    params=[
        "python",
        "sqlite",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("duckdb", "postgres")),
    ],
)
def exported(request, tmp_path_factory):
    """Exports a model, and gives that program's output for some rows."""
    language = request.param

    def running(engine):
        def run(model, rows):
            out = tmp_path_factory.mktemp("export") / "program"
            export(model, "python" if engine is None else "sql", out, language, TABLE)
            if engine is not None:
                return engine(rows, TABLE, out.read_text(encoding="utf-8"))
            module = runpy.run_path(out)
            if "results" in module:
                return module["results"](rows).join(module["transform"](rows))
            names = [f"probability_{label}" for label in module["CLASSES"]]
            results = pd.DataFrame(module["predict_proba"](rows), rows.index, names)
            return results.assign(prediction=module["predict"](rows)).join(
                module["transform"](rows)
            )

        return run

    if language == "postgres":
        with engines.postgres() as engine:
            yield running(engine)
    else:
        yield running({"duckdb": engines.on_duckdb, "sqlite": engines.on_sqlite}.get(language))


def assert_same(output, model, rows):
    expected = model.results(rows).join(model.transform(rows))
    output = output.drop(columns=model.schema.identifiers, errors="ignore")
    assert [name[:40] for name in output] == [name[:40] for name in expected]
    assert output.columns.is_unique
    for (name, theirs), (_, ours) in zip(output.items(), expected.items(), strict=True):
        if ours.dtype == "category":
            assert theirs.tolist() == ours.tolist()
        else:
            assert_allclose(theirs.astype(float), ours, **CLOSE, err_msg=name)


@pytest.fixture(scope="module")
def shops(loans):
    """The loans, with quotes in names and levels, a code, words, a second date and a yes or no."""

    def make(rows, seed, classes):
        random = np.random.default_rng(seed)
        table = loans(rows, seed, classes).astype({"applied": "datetime64[us]"})
        is_first = table["class"].rank(method="dense", pct=True) <= 0.5
        sizes = random.choice(["small", "very large", "no known"], rows)
        table = table.assign(
            **{SHOP: random.choice(LEVELS, rows)},
            product=[f"p'{number}" for number in random.integers(90, size=rows)],
            zone=random.choice([1, 2, 30], rows),
            member=random.random(rows) < 0.3,
            note=[
                f"{'Late again' if late else 'all paid'}, on a {size} loan, number {number} of ours"
                for number, (late, size) in enumerate(zip(is_first, sizes, strict=True))
            ],
            paid=table["applied"] + pd.to_timedelta(random.integers(900, size=rows), "h"),
        )
        for place, name in enumerate([SHOP, "product", "note", "paid", "zone"]):
            table.loc[place::17, name] = None
        return table

    return make


OUTCOMES = {
    "two classes": (("it's bad", "good"), False),
    "three classes": ((3, 10, 200), False),
    "number": ((), False),
    "logarithm": ((), True),
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory, shops, save_model):
    how = {"categories": ["zone", "product"], "group": "none", "time": "none", "threshold": 0.3}
    folders = {outcome: tmp_path_factory.mktemp("run") for outcome in OUTCOMES}
    for outcome, (classes, logarithm) in OUTCOMES.items():
        save_model(folders[outcome], shops(600, 0, classes), logarithm=logarithm, **how)
    return folders


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_model_gives_the_same_results(exported, runs, shops, outcome):
    run, (classes, _) = runs[outcome], OUTCOMES[outcome]
    rows = shops(80, 1, classes).drop(columns="class")
    rows.loc[5, [SHOP, "product", "home"]] = "unseen"
    rows.loc[6, ["home", "smoker", "product"]] = [" RENT", "Yes", "P'7"]
    rows.loc[7:9, "income"] = [1e9, np.inf, -1e9]
    model = load(run)
    assert {"note", "product", "paid"} <= set(columns_of(*model.expressions))
    assert_same(exported(run, rows), model, rows)


@pytest.fixture(scope="module")
def analysed(tmp_path_factory, shops):
    """A real run, with searched features and ideas of the analyst's."""
    ideas = ["wait = paid - applied", "strain = contains(note, 'late') * debt / income + wait / 99"]
    how = {"categories": ["zone", "product"], "group": "none", "time": "none", "repeats": 1}
    result = analyse(shops(400, 0, ()), "class", features="searched", add=ideas, **how)
    path = tmp_path_factory.mktemp("run") / "model.json"
    result.model.save(path)
    return result, path


@pytest.mark.slow
def test_a_real_run_with_ideas_gives_the_same_results(exported, analysed, shops):
    result, path = analysed
    rows = shops(80, 1, ()).drop(columns="class")
    rows.loc[5, [SHOP, "product", "home"]] = "unseen"
    output = exported(path, rows)
    assert_same(output, result.model, rows)
    wait = (rows["paid"] - rows["applied"]).dropna() / pd.Timedelta(days=1)
    assert_allclose(output["wait"][wait.index], wait, **CLOSE)


@pytest.mark.slow
def test_the_formulas_that_the_report_prints_can_be_added(analysed, shops, capsys):
    result, _ = analysed
    result.show("appendix")
    printed = re.findall(r"^(?:`.*`|\w+) = .*", capsys.readouterr().out, re.MULTILINE)
    inputs = from_frame(shops(80, 1, ()), result.model.schema).inputs
    known = {n.name: n for n in walk(*result.model.expressions) if isinstance(n, Named)}
    features = result.model.transform(shops(80, 1, ()))
    found = [line for line in printed if line.split(" = ")[0] not in known]
    assert found
    for line in found:
        name, expression = parse_definition(line, kinds_of(inputs), known)
        assert_allclose(compute([expression], inputs)[:, 0], features[name], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("name", ["model-1", "model-1-shops-search"])
def test_a_model_of_version_1_is_exported_too(exported, name):
    model = load(STORED / f"{name}.json")
    dates = [column.name for column in model.schema.of_kind("date")]
    file = "model-1-shops-rows.csv" if "shops" in name else "model-1-rows.csv"
    rows = pd.read_csv(STORED / file, parse_dates=dates)
    assert_same(exported(STORED / f"{name}.json", rows), model, rows)


def test_every_function_gives_the_same_numbers_and_gaps(exported, tmp_path):
    rows, expressions = awkward_table(), random_formulas(250)
    kinds = kinds_of(rows) | {"shop": "category", "depot": "category"}
    columns = [
        ColumnSchema(name, kind, "", levels=tuple(LEVELS) if kind == "category" else ())
        for name, kind in kinds.items()
    ]
    model = load(STORED / "model-1.json")
    # A model's features have no gaps, so here a gap is a number that is easy to tell.
    filled = [call("fill", expression, -12345.0) for expression in expressions]
    replace(
        model,
        schema=replace(model.schema, columns=tuple(columns)),
        formulas=[Formula(f"f{n}", one, "a */ b\nc") for n, one in enumerate(filled)],
        centres=np.zeros(250),
        scales=np.ones(250),
        weights=np.full((1, 250), 0.5),
        training=[],
        typical={},
    ).save(tmp_path / "model.json")
    output = exported(tmp_path, rows.astype({"shop": "str", "depot": "str"}))
    for place, expected in enumerate(compute(filled, rows).T):
        assert_allclose(output[f"f{place}"], expected, **CLOSE, err_msg=text_of(filled[place]))


@pytest.mark.slow
def test_the_query_is_one_select_that_passes_on_the_identifier(tmp_path):
    line = ["--to", "sql", "--dialect", "SQLite", "--table", "inputs", "--out", tmp_path / "q.sql"]
    featurebook("export", STORED / "model-1.json", *line)
    query = (tmp_path / "q.sql").read_text()
    assert [statement.key for statement in sqlglot.parse(query, "sqlite")] == ["select"]
    rows = pd.read_csv(STORED / "model-1-rows.csv", dtype={"customer_id": str})
    assert engines.on_sqlite(rows, "inputs", query)["customer_id"].equals(rows["customer_id"])
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        engines.on_sqlite(rows.drop(columns="debt"), "inputs", query)


def test_the_module_needs_only_pandas_and_numpy(tmp_path):
    export(STORED / "model-1.json", "python", tmp_path / "m.py")
    nodes = list(ast.walk(ast.parse((tmp_path / "m.py").read_text())))
    imported = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported - sys.stdlib_module_names == {"numpy", "pandas"}


def test_a_dialect_that_was_never_run_says_so(tmp_path):
    model = STORED / "model-1-shops-uncurved.json"
    lines = export(model, "sql", tmp_path / "q.sql", "bigquery", "project.shop.orders")
    assert "Check this query's results" in lines[0]
    assert "FROM `project`.`shop`.`orders`" in (tmp_path / "q.sql").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "postgress"}, "Did you mean 'postgres'"),
        ({"dialect": "mysql"}, "uses dates or words"),
        ({"table": "shop."}, "--table must be a name"),
        ({"out": STORED / "model-1.json"}, "already exists"),
    ],
)
def test_a_refusal_leaves_no_file(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        export(STORED / "model-1.json", "sql", **{"out": tmp_path / "q.sql"} | options)
    assert list(tmp_path.iterdir()) == []
