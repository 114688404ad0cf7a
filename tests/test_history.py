"""What training writes down, and how it stops."""

import warnings
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from oracle import draw_case

import pgcourse as pg
from pgcourse import estimators

MDP, POLICY, THETA = draw_case(0, 3, 2, 0.9, 3, False, True).build()
train = partial(pg.train, MDP, POLICY, updates=5, batch_size=3, seed=0)
CORRIDOR = pg.problems.corridor()
walk = partial(pg.train, CORRIDOR, pg.SoftmaxPolicy.coin(CORRIDOR), estimators.total_return, seed=0)


@pytest.mark.parametrize("gamma", [None, 0.5, 1])
def test_discounted_returns(gamma):
    def by_hand(_, episodes):
        return np.mean([np.polyval(r[::-1], gamma or MDP.gamma) for r in episodes.rewards])

    history = train(estimators.reward_to_go, runs=2, gamma=gamma, record=by_hand)
    assert_allclose(history.discounted_returns, history.records)


@pytest.mark.parametrize("when", [0, 3])
def test_divergence_names_the_update_and_keeps_the_history(when):
    calls = iter(range(5))
    with pytest.raises(pg.DivergenceError, match=f"update {when}.*division by zero") as caught:
        train(lambda e: e.rewards / (next(calls) - when))
    assert caught.value.history.returns.shape == (1, when + 1)
    assert np.isfinite(caught.value.history.theta).all()


@pytest.mark.filterwarnings("error")
def test_too_large_a_step_is_blamed():
    env, policy = pg.problems.linear_quadratic(), pg.GaussianPolicy(1)
    with pytest.raises(pg.DivergenceError, match="step size"):
        pg.train(env, policy, estimators.total_return, step_size=10, runs=5, seed=0)


@pytest.mark.parametrize("when", [0, 3])
def test_an_interrupt_keeps_the_history_and_leaves_everything_usable(when):
    critic, theta, calls = pg.learned.LinearCritic(), THETA.copy(), iter(range(5))

    def interrupt(*_):
        if next(calls) == when:
            raise KeyboardInterrupt
        return 0

    with pytest.raises(KeyboardInterrupt, match=rf"first {when} .*History\.unfinished") as caught:
        train(critic, theta=theta, record=interrupt)
    kept, whole = caught.value.history, train(critic, theta=theta, record=lambda theta, _: theta)
    assert kept is pg.History.unfinished
    assert_array_equal(kept.returns, whole.returns[:, :when])
    assert_array_equal(kept.theta, whole.records[:, when])
    assert_array_equal(whole.theta, train(pg.learned.LinearCritic(), theta=THETA).theta)


@pytest.mark.filterwarnings("ignore::pgcourse.TruncationWarning")
def test_a_collapse_of_most_runs_stops_training_early():
    with pytest.raises(pg.DivergenceError, match=r"collapsed.*step size") as caught:
        walk(runs=20)
    history = caught.value.history
    assert history.returns.shape[1] < 50
    assert history.truncated[:, -1].mean() > 0.5


def test_a_collapse_of_a_few_runs_is_said_once_and_training_goes_on():
    with pytest.warns(pg.TruncationWarning) as said:
        history = walk(step_size=[1e-4, 1e-4, 100], updates=15)
    (collapse,) = [w for w in said if "step size" in str(w.message)]
    assert str(collapse.message).startswith("1 of 3 runs")
    assert collapse.filename == __file__
    assert history.returns.shape == (3, 15)


@pytest.mark.filterwarnings("error")
def test_a_cap_of_ones_own_lets_runs_collapse():
    assert walk(step_size=100, updates=15, max_steps=100).truncated[0, -1] == 1


@pytest.mark.parametrize(("pay", "theta"), [(1, 0), (-1, 50)])
def test_learning_to_last_or_starting_stuck_is_no_collapse(pay, theta):
    mdp = pg.MDP.from_outcomes([[[(1, 0, 0, True)], [(1, 0, pay, False)]]], [1])
    policy, settings = pg.SoftmaxPolicy.coin(mdp), dict(theta=[theta], updates=14, seed=0)
    with pytest.warns(pg.TruncationWarning) as said:
        history = pg.train(mdp, policy, update=lambda theta, _: theta + 50, **settings)
    assert history.truncated[0, 1:].all()
    assert not any("collapsed" in str(w.message) for w in said)


def standardised(episodes):
    R = estimators.episode_returns(episodes)
    return (R - R.mean()) / (R.std() + 1e-8)


@pytest.mark.filterwarnings("error")
def test_a_batch_of_one_that_cannot_move_is_named():
    with pytest.raises(ValueError, match=r"never move.*batch_size is 1"):
        train(estimators.batch_mean, batch_size=1)
    with pytest.warns(UserWarning, match="never moved.*batch_size is 1") as said:
        train(standardised, batch_size=1)
    assert said[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning) as stopped:
        train(standardised, batch_size=1, updates=50)
    assert stopped.value.history.returns.shape[1] == 10  # it is said early
    train(standardised, batch_size=2)
    train(pg.learned.RunningMean(include_current=True), batch_size=1)


def test_a_history_too_large_to_hold_is_refused():
    with pytest.raises(ValueError, match=r"history.*limit"):
        train(estimators.total_return, runs=10**4, updates=10**6)
