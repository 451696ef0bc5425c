"""What a notebook needs around its analysis: set-up, sentences, figures and saved numbers."""

import base64
import html
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from featurebook.lesson.canvas import to_png
from featurebook.names import fold
from featurebook.parameters import DEFAULTS, PARAMETERS, ROLES, check
from featurebook.features.roles import rank_roles
from featurebook.features.sampling import SAMPLE_ROWS, encode, sample_rows
from featurebook.tables.dataset import Table, open_table
from featurebook.evaluation.verdicts import WORDS, mark, percent

__all__ = ["begin", "in_words", "mark", "number", "say"]
UNMARK = str.maketrans("", "", "\x02\x03")


def say(*sentences: str) -> None:
    """Show computed sentences. All of it is escaped, so users' text stays text."""
    text = " ".join(filter(None, map(str.strip, sentences)))
    markup = html.escape(text).replace("\x02", "<code>").replace("\x03", "</code>")
    plain = text.translate(UNMARK)
    display(
        {"text/plain": plain, "text/html": f'<p class="said mathjax_ignore">{markup}</p>'}, raw=True
    )


def number(value: float, digits: int = 4) -> str:
    """Rounded to significant digits, without an exponent for everyday sizes."""
    return f"{value:z,.0f}" if 10**digits - 1 <= abs(value) < 1e9 else f"{value:z.{digits}g}"


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """A table of scores for reading: percentages, and words in place of keys."""
    points = {name: table[name].map(lambda v: f"{100 * v:z.2f}") for name in ("change", "margin")}
    table = table.drop(columns="against_guessing").assign(**points)
    table.loc[table.features == "raw", ["change", "margin", "verdict"]] = ""
    table = table.map(lambda v: percent(v) if isinstance(v, float) else WORDS.get(v, v))
    return table.rename(columns=WORDS).set_index(["features", "model"])


def _table_html(table: pd.DataFrame) -> str:
    corner = table.index.name or table.columns.name  # one header row, not two
    table = table.rename_axis(index=[None] * table.index.nlevels)
    table = table.rename_axis(columns=corner) if table.columns.nlevels == 1 else table
    options = {"max_rows": 60, "max_cols": 12, "classes": "mathjax_ignore"}
    return table.to_html(na_rep="–", float_format=number, border=0, **options)


def _jsonable(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records" if isinstance(value.index, pd.RangeIndex) else "index")
    if isinstance(value, dict | pd.Series):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray | pd.Index):
        return [_jsonable(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value


@dataclass
class Run:
    """A notebook's table, the roles that it was asked for, and its output folder."""

    table: Table
    asked: list[str]
    out: Path
    seed: int
    message: str = ""  # what the last figure found

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The best choice of roles for each predictor, within what the parameters name."""
        X = self.table.X
        return rank_roles(X, self.table.y, list(X), self.asked)

    @property
    def roles(self) -> list[str]:
        return self.ranking.iloc[0, :3].tolist() if "auto" in self.asked else self.asked

    @cached_property
    def shown(self) -> list[str]:
        """Five columns at most for the figures: the roles, and those that best part the classes."""
        rows, labels = self.sample()
        apart = (rows.groupby(labels).transform("mean").std() / rows.std()).sort_values()
        best = list(dict.fromkeys([*self.roles, *apart.dropna().index[::-1]]))[:5]
        return [name for name in rows if name in best or rows.shape[1] <= 5]

    @property
    def sample_note(self) -> str:
        large = len(self.table.y) > SAMPLE_ROWS
        return f" This step uses a stratified sample of about {SAMPLE_ROWS:,} rows." * large

    def sample(self) -> tuple[pd.DataFrame, pd.Series]:
        """All usable rows of a small table, or a stratified sample of a large one."""
        rows = sample_rows(encode(self.table.y)[0], SAMPLE_ROWS, self.seed)
        return self.table.X.iloc[rows], self.table.y.iloc[rows]

    def show(self, figure: Figure, name: str) -> None:
        """Draw a figure once, for the page and for `figures/<name>.png`."""
        png = to_png(figure)
        self._path("figures", f"{name}.png").write_bytes(png)
        title = figure.get_suptitle().replace("\n", "").replace(r"\$", "$")
        self.message = str(figure.get_label())
        about = {
            "alt": f"{title.rstrip('?')}. {self.message.translate(UNMARK)}",
            "title": title,
            "width": 760,
        }
        data = {"image/png": base64.b64encode(png).decode(), "text/plain": title}
        display(data, metadata={"image/png": about}, raw=True)

    def record(self, key: str, value: Any = None, **numbers: Any) -> None:
        """Save what this chapter quotes. The command gathers it into results.json."""
        text = json.dumps(_jsonable(numbers or value), indent=1)
        self._path("results", f"{key}.json").write_text(text, encoding="utf-8")

    def _path(self, folder: str, name: str) -> Path:
        (self.out / folder).mkdir(parents=True, exist_ok=True)
        return self.out / folder / name


def begin(namespace: dict[str, Any]) -> Run:
    """Check the notebook's parameters, correcting their types in place, and open the table."""
    parameters = {name: check(name, namespace[name]) for name in PARAMETERS if name in namespace}
    namespace.update(parameters)
    table = open_table(parameters)
    present = {fold(name) for name in table.X}
    for role in ROLES:  # a default left in place for another table means "choose for me"
        name = fold(parameters.get(role, "auto"))
        if name == "auto" or (name == DEFAULTS[role] and name not in present):
            parameters[role] = "auto"
    pd.set_option("display.float_format", number, "display.width", 200, "display.max_colwidth", 300)
    if shell := get_ipython():
        shell.display_formatter.formatters["text/html"].for_type(pd.DataFrame, _table_html)
    out = Path(str(namespace.get("out", "reports/notebook")))
    out.mkdir(parents=True, exist_ok=True)
    return Run(table, table.roles(parameters), out, parameters.get("seed", 0))
