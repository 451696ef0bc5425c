"""Run every combination of some parameters' values, and compare the runs on one page."""

import base64
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from featurebook.errors import InputError, match_name
from featurebook.parameters import PARAMETERS, check, complete

MAX_SETTINGS = 200


def combinations(given: Mapping[str, Any], vary: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The checked parameters of each combination, under a name such as "degree=2, scaler=none"."""
    options: dict[str, list[Any]] = {}
    for text in vary:
        name, _, values = text.partition("=")
        name = match_name(name.replace("-", "_"), PARAMETERS, "parameter")
        if not values or name in options or name in ("ignore", "names"):
            raise InputError(
                f"Cannot vary '{text}'. Name each single-valued parameter once, as in --vary degree=1,2,3."
            )
        options[name] = list(
            dict.fromkeys(check(name, value.strip()) for value in values.split(","))
        )
    settings: dict[str, dict[str, Any]] = {}
    for values_ in product(*options.values()):
        varied = dict(zip(options, values_, strict=True))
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


def write_index(settings: Mapping[str, Any], out: Path) -> None:
    import pandas as pd

    from featurebook import plots
    from featurebook.canvas import to_png
    from featurebook.outputs import Destination, staging
    from featurebook.report import TEMPLATES
    from featurebook.verdicts import WORDS, percent

    rows, scores = [], []
    for name, setting in settings.items():
        recipe = f"recipe_with{'out' * setting.parameters['drop_predictor']}_predictor"
        fit, found = setting.results.get("regression", {}), setting.results.get("evaluation", [])
        metric = setting.results.get("cross_validation", {}).get("metric", "error")
        values = {"curve R²": fit.get("r2"), "class curves R²": fit.get("class_r2")}
        values |= {WORDS[e["model"]]: e[metric] for e in found if e["features"] == recipe}
        values = {measure: value for measure, value in values.items() if value is not None}
        rows.append({"name": name, "setting": setting, "values": values, "metric": metric})
        scores += [(name, m, 1 - v if "R²" in m else v) for m, v in values.items()]
    table, picture, alt = pd.DataFrame(scores, columns=["setting", "measure", "share"]), "", ""
    measures = table.measure.unique()
    if scores:
        table["measure"] = table.measure.replace(
            {"curve R²": "curve: unexplained", "class curves R²": "class curves: unexplained"}
        )
        hint = (
            "Lower is better: the share that the curves leave unexplained, and each model's error."
        )
        figure = plots.dots(
            table, "share", "setting", "Fit and cross-validated error", panel="measure", hint=hint
        )
        picture, alt = base64.b64encode(to_png(figure)).decode(), figure.get_label()
    page = TEMPLATES.get_template("sweep.html")
    text = page.render(rows=rows, measures=measures, picture=picture, alt=alt, percent=percent)
    with staging(out) as stage:
        (stage / "index.html").write_text(text, encoding="utf-8")
        Destination(out).receive(stage)
