"""Sweeps and races, mostly with rules whose course can be worked out by hand."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

import pgcourse as pg
from pgcourse import display as show
from pgcourse.estimators import total_return

BANDIT = pg.problems.bandit([0, 1], noise=0)
PROBLEM = BANDIT, pg.SoftmaxPolicy.tabular(BANDIT)


@pytest.fixture
def ax():
    return show.figure()[1]


def wrong_sign(episodes):
    return -total_return(episodes)


@pytest.mark.parametrize("means", [[0, 1], [[0, 1]] * 40])
def test_race_gives_each_estimator_its_best_step_size(ax, means):
    mdp = pg.problems.bandit(means, noise=0)
    entrants = {"right": total_return, "wrong": wrong_sign}
    policy = pg.SoftmaxPolicy.tabular(mdp)
    results = show.race(ax, mdp, policy, entrants, [0, 1, 1e40], runs=40, updates=50, batch_size=2)
    # Ascent gains from moving and descent from standing still, where half the pulls pay.
    assert (results["right"].step_size, results["wrong"].step_size) == (1, 0)
    assert results["wrong"].scores[0] == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(40 * 50 * 2))
    assert results["right"].scores[1e40] == -np.inf
    assert [line.get_color() for line in ax.lines] == [show.colors.total_return, show.colors.yours]
    assert ax.lines[0].get_ydata() == pytest.approx(np.median(results["right"].returns, axis=0))


def test_race_in_one_sweep_keeps_step_sizes_apart(ax):
    mdp = pg.problems.bandit([0, 1], noise=0)
    arguments = ax, mdp, pg.SoftmaxPolicy.tabular(mdp), {"a": total_return}
    result = show.race(*arguments, [1, 0], updates=50, by_steps=True)["a"]
    assert result.returns.shape == (100, 50)
    assert result.scores[0] == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(100 * 50))
    assert result.scores[1] == result.returns.mean() > 0.8


def climb(theta, episodes, step_size):
    """After k updates the second arm's logit is k * step_size, and J is its logistic function."""
    return theta + step_size * np.array([0, 1])


@pytest.mark.parametrize("rule", [climb, pg.batched(lambda *a, **k: climb(*a, **k))])
def test_exact_curves_and_costs_of_a_rule(rule):
    entrants = {"slow": dict(update=rule, batch_size=5), "quick": dict(update=rule, step_sizes=[1])}
    settings = dict(runs=3, updates=12, batch_size=2, measure="exact", every=2, against="episodes")
    settings |= dict(score=lambda trial: np.minimum(trial.cost(0.9), 99), lowest=True)
    results = show.sweep(*PROBLEM, entrants, [0.5, 0.1], **settings)
    slow, quick = results.values()
    assert slow.values[0] == pytest.approx(1 / (1 + np.exp(-0.5 * np.arange(0, 12, 2))))
    # J passes 0.9 at a logit of 2.2: the marks after that are at updates 6 and 4.
    assert (slow.scores, quick.score) == ({0.1: 99, 0.5: 6 * 5}, 4 * 2)
    assert (slow.edge, quick.edge, results.verdict) == ("largest", "", "quick is ahead")


def test_a_cost_counts_a_relapse_and_a_score_may_be_lowest():
    wave = {"wave": dict(update=climb, measure=lambda theta: np.cos(np.pi * theta[..., 1]))}
    score = dict(score=lambda trial: trial.theta[:, 1], lowest=True)
    result = show.sweep(*PROBLEM, wave, [1, 2], runs=2, updates=5, against="steps", **score)["wave"]
    assert (result.step_size, result.score, result.edge) == (1, 5, "smallest")
    assert (result.cost(0)[0], result.cost(2)[0]) == (4, np.inf)


def test_unsafe_entrants_are_reported_and_the_race_goes_on(ax):
    entrants = {"NaN": lambda e: e.rewards * np.nan, "bug": lambda e: 1 / 0, "good": total_return}
    results = show.race(ax, *PROBLEM, entrants, [0.1, 1], runs=5, updates=5)
    assert results.ranking == ["good"] and np.isnan(results["NaN"].returns).all()
    labels = ax.get_legend_handles_labels()[1]
    assert ["unsafe" in label for label in labels] == [True, True, False]
    assert "the largest tried" in labels[2]
    assert isinstance(results["bug"].fault, ZeroDivisionError)


def test_a_fault_in_the_call_is_raised():
    with pytest.raises(TypeError, match="updats"):
        show.sweep(*PROBLEM, {"a": total_return, "b": wrong_sign}, [1], updats=5)
    with pytest.raises(ValueError, match="against is 'time'"):
        show.sweep(*PROBLEM, {"a": total_return}, [1, 2], against="time")
    assert show.sweep(*PROBLEM, {"a": total_return}, [1e40], updates=5).winner is None


def test_entrants_within_noise_are_level():
    entrants = {"a": total_return, "b": dict(estimator=total_return, seed=1), "c": wrong_sign}
    results = show.sweep(*PROBLEM, entrants, [0.1], updates=50)
    assert results.verdict in ("a and b are level", "b and a are level")
    by_run = results["a"].returns.mean(axis=1)
    assert results["a"].error == pytest.approx(by_run.std(ddof=1) / 10)


def test_no_two_entrants_share_a_colour():
    entrants = {n: [total_return, wrong_sign, (wrong_sign, "red")][n % 3] for n in range(24)}
    results = show.sweep(*PROBLEM, entrants, [1], runs=1, updates=1)
    assert len({to_hex(result.color) for result in results.values()}) == 24
    assert [results[n].color for n in (0, 2)] == [show.colors.total_return, "red"]
