"""The contents of results.json. docs/scoring.md describes the keys."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import joblib
import numpy as np

from featurebook.analysis.report.cautions import cautions
from featurebook.analysis.report.opening import answer
from featurebook.evaluation.assessment import Assessment
from featurebook.evaluation.contenders import BOOSTING, GUESSING, LINEAR, RAW, Contender
from featurebook.evaluation.thresholds import tally, threshold_for
from featurebook.evaluation.usefulness import against_guessing, ranks_rows
from featurebook.formulas.text import text_of
from featurebook.formulas.tree import Named
from featurebook.output.replay import provenance


def results_of(assessment: Assessment, ideas: Mapping[str, Named]) -> dict[str, Any]:
    source = assessment.dataset.source
    results = {
        "title": f"What predicts {assessment.dataset.y.name} in {source.name}?",
        **provenance(assessment.settings, source.name, source.checksum),
        "data": _data(assessment, ideas),
        "advice": " ".join(answer(assessment)),
        "cautions": cautions(assessment),
        "recommended": assessment.recommended,
        "saved": assessment.chosen,
        "explanation": _explanation(assessment),
        "added": [_idea(assessment, idea) for idea in ideas.values()],
        "evaluation": _evaluation(assessment),
        "scoring": _scoring(assessment),
        "split_losses": _split_losses(assessment),
    }
    if assessment.guessing.classes:
        results["decision"] = _decision(assessment)
    # The round trip leaves only JSON's types, and null for a number that is not finite.
    return json.loads(json.dumps(results, default=_plain), parse_constant=lambda name: None)


def _data(assessment: Assessment, ideas: Mapping[str, Named]) -> dict[str, object]:
    dataset = assessment.dataset
    is_class = dataset.task == "class"
    return {
        "rows": len(dataset.labels),
        "rows_used": len(dataset.y),
        "target": dataset.y.name,
        "task": dataset.task,
        "columns": [name for name in dataset.X.columns if name not in ideas],
        "set_aside": dataset.set_aside,
        "unused_rows": dataset.unused_rows,
        "classes": dataset.y.value_counts(sort=False).rename(str).to_dict() if is_class else {},
        "notes": dataset.notes,
    }


def _explanation(assessment: Assessment) -> dict[str, object]:
    features = [
        {
            "name": feature.name,
            "description": description,
            "formulas": feature.formulas,
            "columns": feature.inputs,
            "share": feature.share,
        }
        for feature, description in assessment.described
    ]
    leading = assessment.leading
    return {
        "features": features,
        "columns": assessment.importance,
        "leading": leading,
        "without_leading": assessment.without_leading.scores() if leading else None,
    }


def _idea(assessment: Assessment, idea: Named) -> dict[str, object]:
    def gain(model: str) -> dict[str, object]:
        return asdict(assessment.of(RAW, model).against(assessment.of(RAW, model, idea.name)))

    formula = text_of(idea.expression)
    return {"name": idea.name, "formula": formula, **gain(LINEAR), "boosting": gain(BOOSTING)}


def _evaluation(assessment: Assessment) -> list[dict[str, object]]:
    lines = []
    for contender, predictions in assessment.predictions.items():
        if contender.model == GUESSING or contender.without:
            continue
        reference = assessment.reference_for(contender)
        comparison = asdict(predictions.against(assessment.predictions[reference]))
        if contender == reference:
            comparison["verdict"] = "reference"
        is_logistic = contender.model == LINEAR and predictions.classes
        lines.append(
            {
                "features": contender.features,
                "model": "logistic" if is_logistic else contender.model,
                **predictions.scores(),
                **comparison,
                "against_guessing": against_guessing(predictions, assessment.guessing),
                "ranks_rows": ranks_rows(predictions),
            }
        )
    return lines


def _scoring(assessment: Assessment) -> dict[str, object]:
    rows = assessment.scores.rows
    known = assessment.for_known_groups
    return {
        "rows": len(rows),
        "split": rows.kind_of_split,
        "splits": len(assessment.scores.splits),
        "group": None if rows.groups is None else rows.groups.name,
        "time": None if rows.times is None else rows.times.name,
        "logarithm": assessment.scores.logarithm,
        "guessing": assessment.guessing.scores(),
        "known_groups": known.scores() if known else None,
    }


def _split_losses(assessment: Assessment) -> dict[str, object]:
    """What a sweep needs to compare two runs split by split, if their splits are the same."""
    guessing = assessment.guessing
    held_out = [(answers.truth, answers.weights) for answers in guessing.each_split()]
    return {
        "splits": joblib.hash((held_out, guessing.splits)),
        "test_ratio": guessing.test_ratio,
        "loss": "log loss" if guessing.classes else "rmse",
        "unit": guessing.unit,
        "features": {
            contender.features: predictions.losses.tolist()
            for contender, predictions in assessment.predictions.items()
            if contender == Contender(contender.features)
        },
    }


def _decision(assessment: Assessment) -> dict[str, object]:
    cost = assessment.settings.cost
    threshold = threshold_for(cost)
    return {
        "positive": assessment.dataset.positive(assessment.settings),
        "cost": cost,
        "threshold": threshold,
        **asdict(tally(assessment.saved, threshold)),
    }


def _plain(value: object) -> object:
    """For what JSON has no type for: NumPy's numbers, and dataclasses."""
    return value.item() if isinstance(value, np.generic) else vars(value)
