"""Read the running scoreboard of chapter 6 and those after it."""

from featurebook.evaluation import compare


def step(chapter, name, kind, against=None):
    """One model's change on one line, unrounded. By default it is from the line that is named."""
    against = against or chapter.scoreboard.loc[name, "against"]
    differences = chapter.losses[name, kind] - chapter.losses[against, kind]
    return compare(differences, chapter.test_ratio)


def verdicts(chapter, name, against=None):
    """The verdicts on one line: in the order of the chapter's models."""
    return [step(chapter, name, kind, against).verdict for kind in chapter.models]


BETTER = ["better", "better"]
WORSE = ["worse", "worse"]
TOO_CLOSE = ["too close to call", "too close to call"]
