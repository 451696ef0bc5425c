"""Go through a table's columns, and gather the inputs, the identifiers and the schema."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from featurebook.errors import InputError
from featurebook.findings import Caution
from featurebook.locations import BUILT_IN
from featurebook.names import fold, match_name
from featurebook.parameters import AUTO, Settings
from featurebook.tables import notes, ordering
from featurebook.tables.cells import Cells
from featurebook.tables.identifiers import NEARLY_ALL
from featurebook.tables.kinds import ROW_NAMES, Decision, asked_kinds, decide, obey
from featurebook.tables.labels import guess_target
from featurebook.tables.levels import find_levels
from featurebook.tables.placeholders import placeholder_caution
from featurebook.tables.reading import decimal_mark
from featurebook.tables.schema import INPUT_KINDS, ON_REQUEST, ColumnSchema, Schema
from featurebook.tables.values import is_numeric
from featurebook.wording import listed


@dataclass(frozen=True)
class Columns:
    """What a table's columns came to, for all its rows. `Dataset` describes the attributes."""

    schema: Schema
    inputs: pd.DataFrame
    identifiers: pd.DataFrame
    codes: pd.DataFrame
    group: pd.Series | None
    time: pd.Series | None
    set_aside: dict[str, str]
    notes: list[str]
    cautions: list[Caution]


def choose_target(cells: Cells, settings: Settings) -> tuple[str, str]:
    """The class column, and why it was chosen if the user did not name it."""
    names = list(cells.frame.columns)
    asked = asked_kinds(settings, names)
    target = settings.target
    if fold(target) == AUTO:
        target = BUILT_IN.get(settings.data, AUTO)
    if target == AUTO:
        taken = {name for name, kind in asked.items() if kind != "category"}
        taken |= {*cells.row_names, *cells.unreadable}
        spoken_for = (fold(settings.group), fold(settings.time))
        return guess_target([n for n in names if n not in taken and fold(n) not in spoken_for])
    name = match_name(target, names)
    if asked.get(name) in ("ignored", "identifier"):
        raise InputError(f"'{name}' is the class, so it cannot be in `ignore` or `id`.")
    if name in cells.unreadable:
        raise InputError(f"'{name}' cannot be the class: it holds {cells.unreadable[name]}.")
    return name, ""


def survey_columns(cells: Cells, labels: pd.Series, settings: Settings) -> Columns:
    target = str(labels.name)
    others = [name for name in cells.frame.columns if name != target]
    group = ordering.named_column(settings.group, others, target, "group")
    time = ordering.named_column(settings.time, others, target, "time")
    if time in cells.unreadable:
        raise InputError(f"`time` cannot be '{time}', which holds {cells.unreadable[time]}.")
    decisions = _decide_all(cells, labels, settings, group)
    if fold(settings.group) == AUTO:
        group = ordering.find_group(decisions)
    if fold(settings.time) == AUTO:
        time = ordering.find_time(decisions)

    columns = _final_kinds(decisions, group, time)
    classes = () if is_numeric(labels) else tuple(labels.cat.categories.tolist())
    schema = Schema(columns, target, classes, settings.names)
    set_aside = _set_aside(schema)
    if not schema.of_kind(*INPUT_KINDS):
        reasons = listed(f"'{name}' ({why})" for name, why in set_aside.items())
        raise InputError(
            f"no column beside the class can be used. Set aside: {reasons or 'nothing'}. "
            "To use one all the same, name it in `numbers` or `categories`."
        )
    values = pd.DataFrame({name: d.values for name, d in decisions.items()}, copy=False)
    identifiers = schema.identifiers
    codes = {
        c.name: replace(c, kind="category").inputs(Cells(values), c.name)[c.name]
        for c in schema.of_kind("identifier")
        if _repeats(decisions[c.name])
    }
    return Columns(
        schema=schema,
        inputs=schema.inputs_from_cells(Cells(values)),
        identifiers=values[identifiers].reset_index(drop=True),
        codes=pd.DataFrame(codes, index=values.index).reset_index(drop=True),
        group=values[group] if group else None,
        time=ordering.time_values(time, values[time]) if time else None,
        set_aside=set_aside,
        notes=[
            *notes.set_aside_notes(set_aside),
            *_reading_notes(schema, decisions),
            *_time_notes(decisions, time, automatic=fold(settings.time) == AUTO),
        ],
        cautions=[
            placeholder_caution(column.name, values[column.name], column.placeholders)
            for column in columns
            if column.placeholders
        ],
    )


def _decide_all(
    cells: Cells, labels: pd.Series, settings: Settings, group: str | None
) -> dict[str, Decision]:
    asked = asked_kinds(settings, list(cells.frame.columns))
    if group:  # a held-out group's value is never seen in training, so it could teach nothing
        asked.setdefault(group, "identifier")
    classes = np.full(len(labels), -1) if is_numeric(labels) else labels.cat.codes.to_numpy()
    decimal = decimal_mark(settings.decimal)
    decisions = {}
    for name in cells.frame.columns.drop([labels.name]):
        if name in asked:
            decisions[name] = obey(cells, name, asked[name], decimal)
        else:
            decisions[name] = decide(cells, name, classes, decimal)
    return decisions


def _repeats(decision: Decision) -> bool:
    values = decision.values
    return decision.column.why != ROW_NAMES and values.nunique() < NEARLY_ALL * values.count()


def _final_kinds(
    decisions: dict[str, Decision], group: str | None, time: str | None
) -> tuple[ColumnSchema, ...]:
    columns = []
    for name, decision in decisions.items():
        column = decision.column
        is_guess = column.why != ON_REQUEST
        if name == time and column.kind == "number" and is_guess:
            column = ColumnSchema(name, "ignored", "used only to order the rows")
        elif column.kind == "identifier" and is_guess and name != group and _repeats(decision):
            levels = find_levels(decision.values)
            column = replace(column, kind="category", levels=levels, identifies=True)
        columns.append(column)
    return tuple(columns)


def _set_aside(schema: Schema) -> dict[str, str]:
    return {
        column.name: column.why if column.kind == "ignored" else notes.IDENTIFIER
        for column in schema.of_kind("ignored", "identifier")
    }


def _reading_notes(schema: Schema, decisions: dict[str, Decision]) -> list[str]:
    numeric = [name for name, decision in decisions.items() if is_numeric(decision.values)]
    return [
        *notes.code_notes(schema.of_kind("category"), numeric),
        *(notes.unread_note(d.column, d.unread) for d in decisions.values() if d.unread),
    ]


def _time_notes(decisions: dict[str, Decision], time: str | None, automatic: bool) -> list[str]:
    if time:
        return ordering.time_notes(time, decisions[time].values, automatic)
    return ordering.period_notes(decisions) if automatic else []
