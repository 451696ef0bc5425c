"""Which features to recommend. The rule favours the raw columns, and words are left to others."""

from collections.abc import Iterable, Mapping

from featurebook.evaluation.comparison import matters
from featurebook.evaluation.contenders import GUESSING, LOGISTIC, RAW, Contender
from featurebook.evaluation.predictions import Predictions

NONE = "none"
# Only "better than guessing" is ever acted on, so all of the 5% risk is spent on that side.
ONE_SIDED = 0.9


def clearly_better(challenger: Predictions, holder: Predictions) -> bool:
    """Whether the log loss is lower beyond the margin, and by enough to matter."""
    return challenger.against(holder).is_clear_gain(holder.score("log_loss"))


def against_guessing(predictions: Mapping[Contender, Predictions], contender: Contender) -> str:
    guessing = predictions[Contender(RAW, GUESSING)]
    return predictions[contender].against(guessing, ONE_SIDED).verdict


def beats_guessing(predictions: Mapping[Contender, Predictions], contender: Contender) -> bool:
    return against_guessing(predictions, contender) == "better"


def earned(predictions: Mapping[Contender, Predictions], features: str) -> bool:
    """Whether these features clearly improve logistic regression, to something of use."""
    engineered = Contender(features, LOGISTIC)
    raw = Contender(RAW, LOGISTIC)
    if not clearly_better(predictions[engineered], predictions[raw]):
        return False
    return beats_guessing(predictions, engineered)


def recommend(predictions: Mapping[Contender, Predictions], offered: Iterable[str]) -> str:
    """The best of the `offered` sets that earns its place, or else "raw", or else "none".

    `offered` is in order of preference: a later set must beat an earlier one by enough to matter.
    """

    def loss(features: str) -> float:
        return predictions[Contender(features, LOGISTIC)].score("log_loss")

    winners = [features for features in offered if earned(predictions, features)]
    if not winners:
        return RAW if beats_guessing(predictions, Contender(RAW, LOGISTIC)) else NONE
    least = min(map(loss, winners))
    return next(name for name in winners if not matters(loss(name) - least, least))
