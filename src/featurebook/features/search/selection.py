"""Let held-out rows decide how far the search goes, and whether it found anything at all."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from featurebook.arrays import Floats, Integers, Split
from featurebook.features.search.contrasts import Contrast
from featurebook.features.search.judge import Judge
from featurebook.features.search.pool import Candidate, Pool
from featurebook.features.search.proposals import column_factors, contrast_plans, pair_factors
from featurebook.features.search.rounds import improve, shares_of_gain
from featurebook.features.search.rows import Rows, rank_columns
from featurebook.features.search.screening import PARTNER_COLUMNS, Screen

# How many of the leading columns are used for what. These keep a wide table quick.
JUDGE_COLUMNS = 150
SHAPED_COLUMNS = 60
PAIRED_COLUMNS = 7

TRIAL_ROUNDS = 10
PATIENCE = 2  # rounds without a new best on the held-out rows
FINAL_ROUNDS = 3
FINAL_GROWTH = 1.3  # with the held-out rows back, there are a third more to support features
WEAKER_PENALTIES = (1.0, 0.1, 0.01)
GATE = 1.0


class Step(NamedTuple):
    """The state after one round: how many features there were, and the held-out log loss."""

    features: int
    loss: float


class Selection(NamedTuple):
    """The chosen features with their shares of the gain, and the steps of the trial."""

    shares: dict[Candidate, float]
    steps: list[Step]


def select(rows: Rows, split: Split, group_of_row: Integers, most: int, seed: int) -> Selection:
    """Search the training side of `split`. If the other side approves, finish on all the rows."""
    training = rows.take(split[0])
    held_out = rows.take(split[1])
    ranked = rank_columns(training)
    if not ranked:
        return Selection({}, [])
    inputs = ranked[:JUDGE_COLUMNS]
    random = np.random.default_rng(seed)

    pool = _first_pool(training, ranked)
    screen = Screen(pool, ranked, random)
    judges = [Judge.fit(pool, inputs, [])]
    losses = [judges[0].losses(held_out)]
    best = 0
    for judge in islice(improve(judges[0], screen, most), TRIAL_ROUNDS):
        judges.append(judge)
        losses.append(judge.losses(held_out))
        best = int(np.argmin(np.mean(losses, axis=1)))
        if len(judges) - 1 - best >= PATIENCE:
            break
    steps = [
        Step(len(judge.features), float(loss.mean()))
        for judge, loss in zip(judges, losses, strict=True)
    ]

    if not _beyond_noise(losses[0] - losses[best], group_of_row[split[1]]):
        return Selection({}, steps)
    if not _beats_any_penalty(judges[best], judges[0], held_out):
        return Selection({}, steps)

    most = min(most, int(FINAL_GROWTH * len(judges[best].features)))
    final = _finish(judges[best], pool, rows, ranked, most, random)
    return Selection(shares_of_gain(final), steps)


def _first_pool(rows: Rows, ranked: list[int]) -> Pool:
    factors = [
        factor for column in ranked[:SHAPED_COLUMNS] for factor in column_factors(column, rows)
    ]
    numbers = [column for column in ranked[:SHAPED_COLUMNS] if column not in rows.flags]
    factors += pair_factors(numbers[:PAIRED_COLUMNS], rows)
    return Pool(rows, factors, contrast_plans(numbers[:PARTNER_COLUMNS], rows))


def _beyond_noise(gains: Floats, group_of_row: Integers) -> bool:
    """Whether the rows' gain exceeds its standard error. A group's rows rise and fall together."""
    surprise_of_group = np.bincount(group_of_row, weights=gains - gains.mean())
    return bool(gains.sum() > GATE * np.linalg.norm(surprise_of_group))


def _beats_any_penalty(searched: Judge, raw: Judge, held_out: Rows) -> bool:
    """Features that merely repeat the inputs seem to help, by spreading the penalty thinner."""
    raw_loss = _tuned_loss(raw, held_out, enough=0)
    return _tuned_loss(searched, held_out, enough=raw_loss) < raw_loss


def _tuned_loss(judge: Judge, held_out: Rows, enough: float) -> float:
    """The held-out loss, with the penalty eased until that stops helping or the loss is enough."""
    best = judge.losses(held_out).mean()
    for penalty in WEAKER_PENALTIES:
        if best < enough:
            break
        judge = judge.with_penalty(penalty)
        loss = judge.losses(held_out).mean()
        if loss >= best:
            break
        best = loss
    return float(best)


def _finish(
    trial: Judge,
    first_pool: Pool,
    rows: Rows,
    ranked: list[int],
    most: int,
    random: np.random.Generator,
) -> Judge:
    """Refit the trial's features on all the rows, and let a few more rounds adjust them."""
    plans = [feature.plan for feature in trial.features if isinstance(feature, Contrast)]
    pool = Pool(rows, first_pool.factors, plans)
    features = [
        pool.contrasts[feature.plan] if isinstance(feature, Contrast) else feature
        for feature in trial.features
    ]
    refitted = Judge.fit(pool, trial.inputs, features, start=trial)
    later = islice(improve(refitted, Screen(pool, ranked, random), most), FINAL_ROUNDS)
    return [refitted, *later][-1]
