"""Read the running scoreboard of chapters 10 to 13."""

from featurebook.evaluation import compare


def step(chapter, name, kind, against=None):
    """One model's change on one line, unrounded. By default it is from the line that is named."""
    against = against or chapter.scoreboard.loc[name, "against"]
    differences = chapter.losses[name, kind] - chapter.losses[against, kind]
    return compare(differences, chapter.variables.get("test_ratio", 1 / 4))


def verdicts(chapter, name, against=None):
    """The verdicts on one line: the linear model's, then boosting's."""
    return [step(chapter, name, kind, against).verdict for kind in chapter.models]


BETTER = ["better", "better"]
WORSE = ["worse", "worse"]
TOO_CLOSE = ["too close to call", "too close to call"]
