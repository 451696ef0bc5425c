"""What each column of a table is and how it was written, so that a later table is read alike."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self, TypeAlias, get_args

from featurebook.names import fold
from featurebook.tables.numbers import Mark

Label: TypeAlias = str | int
Task: TypeAlias = Literal["class", "number"]
Kind: TypeAlias = Literal["number", "category", "date", "text", "identifier", "ignored"]
INPUT_KINDS = ("number", "category", "date", "text")
ON_REQUEST = "on request"  # the evidence for a kind that the user chose
UNNAMED = re.compile("column_([1-9][0-9]{0,3})")


@dataclass(frozen=True)
class ColumnSchema:
    """One column's kind, and its way of writing. Each default means that nothing is remembered."""

    name: str
    kind: Kind
    why: str = ""  # the evidence for that kind
    has_gaps: bool | None = None
    # Of numbers:
    placeholders: tuple[float, ...] = ()  # the numbers that stand for a gap
    decimal: Mark | None = None
    thousands: bool = False  # whether marks separated thousands
    unit: str | None = None  # such as "kg", "$" or "%", and empty for bare numbers
    sizes: tuple[float, ...] = ()  # the extremes and tenths of the absolute values, without zeros
    # Of a category:
    levels: tuple[str, ...] = ()
    identifies: bool = False  # whether it is copied beside the results, as an identifier is
    # Of dates:
    day_first: bool | None = None
    first_year: int | None = None  # the earliest that a year of two digits can mean
    zones: tuple[str, ...] | None = None  # the time zones or offsets that were given

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise ValueError(f"the column '{self.name}' is of an unknown kind")


@dataclass(frozen=True)
class Schema:
    """How a table's columns become a model's inputs."""

    columns: tuple[ColumnSchema, ...]  # all but the target, in the file's order
    target: str
    classes: tuple[Label, ...]  # those that are common enough to score, sorted; none for a number
    names: tuple[str, ...] = ()  # that were given to the file's columns, if any were
    header: tuple[str, ...] = ()  # the file's own names, which those replaced
    encoding: str | None = None  # if the user named one
    target_column: ColumnSchema | None = None  # if the target is a number

    @property
    def task(self) -> Task:
        return "class" if self.classes else "number"

    @property
    def identifiers(self) -> list[str]:
        """The columns that are copied beside each row's results."""
        return [c.name for c in self.columns if c.kind == "identifier" or c.identifies]

    def of_kind(self, *kinds: str) -> list[ColumnSchema]:
        return [column for column in self.columns if column.kind in kinds]

    @property
    def all_names(self) -> list[str]:
        return [self.target, *(column.name for column in self.columns)]

    @property
    def places(self) -> list[str]:
        """Every column's name in order, if the first table was named by place and not by header."""
        numbered = [found for name in self.all_names if (found := UNNAMED.fullmatch(name))]
        if self.names or len(numbered) < len(self.all_names):
            return list(self.names)
        last = max(int(found[1]) for found in numbered)
        return [f"column_{number}" for number in range(1, last + 1)]

    def has_inputs(self, present: Sequence[str]) -> bool:
        needed = [column.name for column in self.of_kind(*INPUT_KINDS)]
        return len(locate_columns(needed, present)) == len(needed)

    def names_for(self, header: Sequence[str]) -> list[str]:
        """The names of a later table's columns, from its header, which may be all blank."""
        given = dict(zip(map(fold, self.header), self.names, strict=False))
        renamed = [given.get(fold(name), name) if name else "" for name in header]
        if self.has_inputs(renamed):
            return renamed
        places = self.places
        if len(header) < len(places):
            places = [name for name in places if name != self.target]
        known = set(map(fold, places))
        pairs = zip(map(fold, renamed), map(fold, places), strict=False)
        has_moved = any(name in known and name != place for name, place in pairs)
        if has_moved or len(header) < len(places) or any(header[len(places) :]):
            return list(header)
        return [*places, *header[len(places) :]]

    def as_values(self) -> dict[str, Any]:
        """The schema in the plain types that JSON keeps."""
        return json.loads(json.dumps(asdict(self)))

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `as_values`. Damaged values raise KeyError, TypeError or ValueError."""
        fields = _with_tuples(values)
        fields["columns"] = tuple(ColumnSchema(**_with_tuples(c)) for c in fields["columns"])
        if target := fields.get("target_column"):
            fields["target_column"] = ColumnSchema(**_with_tuples(target))
        return cls(**fields)


def _with_tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in values.items()}


def locate_columns(wanted: Sequence[str], present: Sequence[str]) -> dict[str, str]:
    """Each wanted column that is present, whatever its case, and its name there."""
    exact = set(wanted) & set(present)
    by_folded_name = {fold(name): name for name in present if name not in exact}
    found = {name: name if name in exact else by_folded_name.get(fold(name)) for name in wanted}
    return {name: there for name, there in found.items() if there is not None}
