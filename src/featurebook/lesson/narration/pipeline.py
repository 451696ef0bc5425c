"""The computed sentences and captions of chapter 5."""

from collections.abc import Sequence

import pandas as pd

from featurebook.drawing.captions import Caption
from featurebook.findings import Finding
from featurebook.lesson.narration.common import excerpt
from featurebook.lesson.run import Run
from featurebook.wording import counted, quoted

NOTICEABLE = 0.03  # a change in a correlation


def rows_and_columns(run: Run, table: pd.DataFrame) -> Finding:
    return Finding(excerpt(run, table))


def agreement(agree: bool) -> Finding:
    if agree:
        return Finding()
    return Finding(
        [
            "They differ here. The package lowers the degree of a curve that its rows cannot "
            "support, and treats the residual of an exact fit as zero. Our short class does "
            "neither."
        ]
    )


def before_and_after(x: pd.Series, steps: Sequence[pd.Series]) -> Caption:
    """`steps` holds the first response and its residual, then the second and its contrast."""
    response, residual, second, _ = steps
    hint = (
        f"Top: {quoted(response.name)} and its residual. Bottom: {quoted(second.name)} and its "
        "contrast."
    )
    if min(x.nunique(), response.nunique(), residual.nunique()) < 2:
        return Caption("05_before_after", "The held-out rows, before and after", hint)
    title = (
        f"On new rows, the residual takes r from {x.corr(response):z.2f} to {x.corr(residual):z.2f}"
    )
    return Caption("05_before_after", title, hint)


def change(run: Run, measures: pd.DataFrame, held_out_rows: int) -> Finding:
    before, only_dropped, after = measures.iloc[0]
    fate = "dropped" if run.settings.drop_predictor else "kept"
    opening = f"On {counted(held_out_rows, 'held-out row')}, with the predictor {fate},"
    if pd.isna(before) or pd.isna(after):
        sentence = f"{opening} some column does not vary, and so has no correlation."
    elif abs(after - before) < NOTICEABLE:
        sentence = f"{opening} the largest correlation between two columns hardly moves."
    else:
        direction = "falls" if after < before else "rises"
        sentence = (
            f"{opening} the largest correlation between two columns {direction} from "
            f"{before:.2f} to {after:.2f}."
        )
    sentences = [sentence]
    if run.settings.drop_predictor and pd.notna(only_dropped):
        sentences.append(
            f"Dropping the predictor, with no other change, leaves {only_dropped:.2f}."
        )
    return Finding(sentences, {"pipeline": {"held_out_rows": held_out_rows, "change": measures}})
