"""What chapter 8 says follows from what it computes, and its task shows its lesson."""

import numpy as np
import pytest
from lessons import chapter
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

pytestmark = pytest.mark.slow


@pytest.fixture
def c():
    return chapter(8)


def test_numbering_the_islands_scatters_the_chinstraps(c):
    c.says("none, then about one, then none again", "can only rise or only fall")
    true, numbered, one_hot = c.shares.values()
    assert list(true["Chinstrap"] / true["Adelie"]) == pytest.approx([0, 1, 0], abs=0.25)
    assert (numbered["Chinstrap"] / numbered["Adelie"]).is_monotonic_decreasing
    assert numbered["Chinstrap"].min() > 0.05
    assert np.abs(one_hot.to_numpy() - true.to_numpy()).max() < 0.02


def test_the_broken_scale(c):
    c.says("all but wiped out the Gentoos", "wins back nearly all")
    kept = c.counts["after dropna"] / c.counts["all birds"]
    assert kept["Gentoo"] < 0.15 and kept.drop("Gentoo").min() > 0.9
    filled, flagged, whole = (losses.mean() for losses in c.trials.values())
    assert (filled - flagged) / (filled - whole) > 0.9


def test_a_flag_needs_gaps_in_training(c):
    c.says("nearly always a Gentoo", "bets on an Adelie", "only for a column that had gaps")
    assert c.beliefs["trained with gaps"]["Gentoo"] > 0.9
    assert c.beliefs["trained without gaps"]["Adelie"] > 0.5
    assert c.logistic(c.flagged).fit(c.mass, c.y)[-1].n_features_in_ == 1


def test_the_two_models_gain_at_different_steps(c):
    c.says("under a quarter", "nothing from the mass until it has the flag", "most of its gain")
    losses = c.scoreboard[["logistic", "boosting"]]
    assert (losses.iloc[-1] < losses.iloc[0] / 4).all()
    gains = -losses.diff()
    assert gains["logistic"]["mass, filled"] < 0.02 < 0.2 < gains["logistic"]["and flagged"]
    assert gains["boosting"]["and flagged"] < gains["boosting"]["mass, filled"] / 3
    assert (gains.loc["and categories"] > 0).all()


def test_a_flag_on_random_gaps_gains_little(c):
    c.says("About a tenth of what it gained")
    before = c.trials["filled"].mean() - c.trials["filled and flagged"].mean()
    assert c.solve(1)["answer"] / before == pytest.approx(0.1, abs=0.02)


def test_only_the_order_with_torgersen_in_the_middle_passes(c):
    for order in (["Biscoe", "Dream", "Torgersen"], ["Dream", "Biscoe", "Torgersen"]):
        assert c.numbered_loss(order) > c.to_match + 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_task_the_most_faithful_rehearsal_wins(c, seed):
    c.says("a third of them blanked at random", "explain their order")
    train, test = train_test_split(c.y.index, test_size=0.5, stratify=c.y, random_state=seed)
    at_random = c.mass.mask(np.random.default_rng(seed).random(c.mass.shape) < 1 / 3)

    def loss(masses):
        imputer = c.SimpleImputer(strategy="median", add_indicator=True)
        model = c.logistic(imputer).fit(masses.loc[train], c.y[train])
        return log_loss(c.y[test], model.predict_proba(c.weighed.loc[test]))

    assert loss(c.weighed) + 0.1 < loss(at_random) < loss(c.mass)


def test_each_parameter_changes_its_result(c):
    other = chapter(8, rare=2, limit=4000, fill="most_frequent")
    assert "island_Humble" in other.pooling.get_feature_names_out()
    assert "island_Humble" not in c.pooling.get_feature_names_out()
    assert other.counts["after dropna"].sum() < c.counts["after dropna"].sum()
    untouched_by_the_limit = "trained without gaps"
    assert not np.allclose(other.beliefs[untouched_by_the_limit], c.beliefs[untouched_by_the_limit])
