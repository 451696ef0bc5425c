"""Let held-out rows decide how far the search goes, and whether it found anything at all."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from featurebook.arrays import Floats, Integers, Split
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.factors import Factor
from featurebook.features.search.judge import Judge
from featurebook.features.search.pool import Candidate, Pool
from featurebook.features.search.prices import basic_price
from featurebook.features.search.products import Product
from featurebook.features.search.proposals import column_factors, contrast_plans, pair_factors
from featurebook.features.search.rounds import NEW_PER_ROUND, improve, shares_of_gain
from featurebook.features.search.rows import Rows, rank_columns
from featurebook.features.search.screening import PARTNER_COLUMNS, Screen
from featurebook.features.search.steadiness import steadied

# How many of the leading columns are used for what. These keep a wide table quick.
JUDGE_COLUMNS = 150
SHAPED_COLUMNS = 60
PAIRED_COLUMNS = 7

SPARE_ROUNDS = 5  # for exchanges, beyond the rounds that it takes to reach the most features
PATIENCE = 3  # rounds without a new best on the held-out rows
FINAL_ROUNDS = 3  # on all the rows
FINAL_GROWTH = 1.3  # with the held-out rows back, there are a third more to support features

WEAKER_PENALTIES = (1.0, 0.1, 0.01)
STANDARD_ERRORS = 1.5  # more than 1, since the held-out rows also picked the best of the rounds
LEAST_HELD_OUT_GAIN = 2.0  # in summed log loss: the held-out classes become seven times as likely
LUCKY_PRICES = 3  # on linear data, the whole search seldom gains more than this many basic prices
NEARLY_ALL = 0.85  # of the loss, which luck does not remove even where there is little of it


class Step(NamedTuple):
    """The state after one round: how many features there were, and the held-out log loss."""

    features: int
    loss: float


class Selection(NamedTuple):
    """The chosen features with their shares of the gain, and the steps of the trial."""

    shares: dict[Candidate, float]
    steps: list[Step]


class Trial(NamedTuple):
    """A search of the training rows alone: its first and best judges, and what it could use."""

    raw: Judge
    best: Judge
    steps: list[Step]
    factors: list[Factor]


def select(rows: Rows, split: Split, group_of_row: Integers, most: int, seed: int) -> Selection:
    """Search the training side of `split`. If the other side approves, finish on all the rows."""
    train, test = split
    training = rows.take(train)
    held_out = rows.take(test)
    ranked = rank_columns(training)
    if not ranked:
        return Selection({}, [])

    random = np.random.default_rng(seed)
    trial = _try_out(training, held_out, ranked, most, random)
    gains = trial.raw.losses(held_out) - trial.best.losses(held_out)
    if not _beyond_noise(gains, group_of_row[test]):
        return Selection({}, trial.steps)
    if not _beats_tuned_inputs(trial.best, trial.raw, held_out):
        return Selection({}, trial.steps)

    most = min(most, int(FINAL_GROWTH * len(trial.best.features)))
    final = _finish(trial, rows, ranked, most, random)
    raw = Judge.fit(rows, final.inputs, [], start=trial.raw)
    return Selection(shares_of_gain(steadied(final, raw), raw), trial.steps)


def _try_out(
    training: Rows, held_out: Rows, ranked: list[int], most: int, random: np.random.Generator
) -> Trial:
    """Improve the judge round by round, until the held-out rows see no more progress."""
    pool = _first_pool(training, ranked)
    raw = Judge.fit(training, ranked[:JUDGE_COLUMNS], [])
    best = raw
    steps = [Step(0, float(raw.losses(held_out).mean()))]
    rounds = most // NEW_PER_ROUND + SPARE_ROUNDS
    for judge in islice(improve(raw, Screen(pool, ranked, random), most), rounds):
        steps.append(Step(len(judge.features), float(judge.losses(held_out).mean())))
        rounds_since_best = len(steps) - 1 - np.argmin([step.loss for step in steps])
        if rounds_since_best == 0:
            best = judge
        elif rounds_since_best == PATIENCE:
            break
    return Trial(raw, best, steps, pool.factors)


def _first_pool(rows: Rows, ranked: list[int]) -> Pool:
    shaped = ranked[:SHAPED_COLUMNS]
    numbers = [column for column in shaped if column not in rows.flags]
    factors = [factor for column in shaped for factor in column_factors(column, rows)]
    factors += pair_factors(numbers[:PAIRED_COLUMNS], rows)
    return Pool(rows, factors, contrast_plans(numbers[:PARTNER_COLUMNS], rows))


def _beyond_noise(gains: Floats, group_of_row: Integers) -> bool:
    """Whether the rows' gain is more than luck. A group's rows rise and fall together."""
    surprise_of_group = np.bincount(group_of_row, weights=gains - gains.mean())
    standard_error = float(np.linalg.norm(surprise_of_group))
    return bool(gains.sum() > max(STANDARD_ERRORS * standard_error, LEAST_HELD_OUT_GAIN))


def _beats_tuned_inputs(searched: Judge, raw: Judge, held_out: Rows) -> bool:
    """Whether the gain survives at the penalty that suits the inputs best.

    Under a firm penalty, a feature that only repeats the inputs seems to help, because it spreads
    their weight over more columns. Where the inputs nearly part the classes, few held-out rows
    have any loss left, so the training rows are counted too.
    """
    for penalty in WEAKER_PENALTIES:
        eased = raw.with_penalty(penalty)
        if eased.losses(held_out).sum() >= raw.losses(held_out).sum():
            break
        raw = eased
    searched = searched.with_penalty(raw.penalty)
    raw_loss = raw.training_losses().sum() + raw.losses(held_out).sum()
    gain = raw_loss - searched.training_losses().sum() - searched.losses(held_out).sum()
    prices = gain / basic_price(held_out.classes)
    if gain > NEARLY_ALL * raw_loss:
        return bool(prices > 1)
    return bool(prices > LUCKY_PRICES)


def _finish(
    trial: Trial, rows: Rows, ranked: list[int], most: int, random: np.random.Generator
) -> Judge:
    """Refit the trial's features on all the rows, and let a few more rounds adjust them."""
    found = trial.best.features
    plans = [feature.plan for feature in found if isinstance(feature, Contrast)]
    pool = Pool(rows, trial.factors, plans)
    features: list[Candidate] = [feature for feature in found if isinstance(feature, Product)]
    features += pool.contrasts.values()
    refitted = Judge.fit(rows, trial.best.inputs, features, start=trial.best)
    later = islice(improve(refitted, Screen(pool, ranked, random), most), FINAL_ROUNDS)
    return [refitted, *later][-1]
