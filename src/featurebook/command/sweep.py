"""Run every combination of some parameters' values, and compare the runs on one page."""

import base64
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from featurebook.errors import InputError
from featurebook.names import match_name
from featurebook.parameters import PARAMETERS, check, complete

MAX_SETTINGS = 200


def combinations(given: Mapping[str, Any], vary: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The checked parameters of each combination, under a name such as "degree=2, scaler=none"."""
    options: dict[str, list[Any]] = {}
    for text in vary:
        name, _, values = text.partition("=")
        name = match_name(name.replace("-", "_"), PARAMETERS, "parameter")
        if not values or name in options or name in ("ignore", "names"):
            remedy = "Name each single-valued parameter once, as in --vary degree=1,2,3."
            raise InputError(f"Cannot vary '{text}'. {remedy}")
        options[name] = list(dict.fromkeys(check(name, v.strip()) for v in values.split(",")))
    settings: dict[str, dict[str, Any]] = {}
    for choice in product(*options.values()):
        varied = dict(zip(options, choice, strict=True))
        shown = (f"{n}={Path(v).name if n == 'data' else v}" for n, v in varied.items())
        name = ", ".join(shown)
        settings[name + f" ({len(settings) + 1})" * (name in settings)] = complete(
            {**given, **varied}
        )
        if len(settings) > MAX_SETTINGS:
            raise InputError(f"A sweep is limited to {MAX_SETTINGS} settings. Vary fewer values.")
    return settings


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name)[:120].strip("-.")


def _measures(setting: Any) -> dict[str, float]:
    from featurebook.evaluation.verdicts import WORDS

    results, fit = setting.results, setting.results.get("regression")
    recipe = f"recipe_with{'out' * setting.parameters['drop_predictor']}_predictor"
    metric = results.get("cross_validation", {}).get("metric", "error")
    scores = (row for row in results.get("evaluation", []) if row["features"] == recipe)
    errors = {f"{WORDS[row['model']]}: {WORDS.get(metric, metric)}": row[metric] for row in scores}
    return ({"curve: R²": fit["r2"], "class curves: R²": fit["class_r2"]} if fit else {}) | errors


def write_index(settings: Mapping[str, Any], out: Path) -> None:
    import pandas as pd

    from featurebook import canvas, outputs, plots, report, verdicts

    rows = {name: _measures(setting) for name, setting in settings.items()}
    table = pd.DataFrame.from_dict(rows, orient="index")
    page = {"settings": settings, "rows": rows, "measures": [*table], "percent": verdicts.percent}
    if not table.empty:
        figure = plots.bars(table, "Fit and error", "Higher R² and lower error are better.")
        page |= {"png": base64.b64encode(canvas.to_png(figure)).decode(), "alt": figure.get_label()}
    with outputs.staging(out) as stage:
        text = report.TEMPLATES.get_template("sweep.html").render(page)
        (stage / "index.html").write_text(text, encoding="utf-8")
        outputs.Destination(out).receive(stage)
