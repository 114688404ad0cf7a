"""The package's own estimators, run on symbols. Each true claim has a false twin."""

from functools import partial

import numpy as np
import pytest
import sympy as sp

import pgcourse as pg
from pgcourse.estimators import batch_mean, gae, leave_one_out, reward_to_go, total_return
from pgcourse.proofs import ProofFailed, SymbolicMDP, compare, prove, refute

MDP = SymbolicMDP(states=2, actions=2, steps=2)
BANDIT = SymbolicMDP(actions=3)
b, lam = sp.symbols("b lambda", positive=True)
critic = MDP.symbols("V", 2)


def without_discounts(episodes):
    return pg.returns_to_go(episodes.rewards, episodes.gamma)


def action_baseline(episodes):
    return reward_to_go(episodes) - critic[episodes.actions]


@pytest.mark.parametrize(
    ("estimator", "twin"),
    [
        (total_return, lambda episodes: episodes.rewards),
        (reward_to_go, without_discounts),
        (partial(total_return, baseline=b), lambda episodes: b * total_return(episodes)),
        (partial(reward_to_go, baseline=critic), action_baseline),
        (partial(gae, values=critic, lam=1), partial(gae, values=critic, lam=lam)),
        (partial(gae, values=MDP.values, lam=lam), partial(gae, values=MDP.values[0], lam=lam)),
    ],
    ids=["total", "to go", "constant", "state baseline", "lambda 1", "true critic"],
)
def test_unbiased(estimator, twin):
    mean, gradient = MDP.names()
    prove(
        "The estimator is unbiased",
        mean,
        (gradient, "sum over all 16 episodes"),
        where={mean: MDP.expected(estimator), gradient: MDP.gradient},
        fixed=MDP.size,
    )
    refute(
        "so is its twin", mean, gradient, where={mean: MDP.expected(twin), gradient: MDP.gradient}
    )


@pytest.mark.parametrize(
    ("mdp", "N"), [(BANDIT, 2), (BANDIT, 3), (BANDIT, 4), (SymbolicMDP(steps=2), 3), (MDP, 2)]
)
def test_the_batch_mean_shrinks_the_gradient_and_leave_one_out_does_not(mdp, N):
    mean, gradient = mdp.names()
    shrunk = sp.Rational(N - 1, N) * gradient
    for estimator, right, wrong in [
        (batch_mean, shrunk, gradient),
        (leave_one_out, gradient, shrunk),
    ]:
        where = {mean: mdp.expected(estimator, batch_size=N), gradient: mdp.gradient}
        prove("The mean", mean, (right, "sum over all batches"), where=where, fixed=mdp.size)
        with pytest.raises(ProofFailed, match="step 1 is wrong"):
            prove("The mean", mean, (wrong, "a slip"), where=where, fixed=mdp.size)


def test_three_steps_print_briefly(capsys):
    mdp = SymbolicMDP(states=2, actions=2, steps=3)
    prove("Unbiased", mdp.expected(reward_to_go), (mdp.gradient, "enumerate"), fixed=mdp.size)
    shown = capsys.readouterr().out
    assert len(shown) < 400


def test_a_counterexample_is_a_real_mdp_with_that_objective():
    mdp = SymbolicMDP(states=3, actions=3, steps=2)
    result = compare(mdp.objective, 0)
    numbers = np.vectorize(lambda entry: float(entry.subs(result.point)))
    real = pg.MDP(
        *map(numbers, (mdp.transitions, mdp.rewards, mdp.start)),
        gamma=float(result.point[mdp.gamma]),
        horizon=2,
    )
    theta = np.log(numbers(mdp.policy)).ravel()
    J = pg.exact.objective(real, pg.SoftmaxPolicy.tabular(real), theta)
    assert float(result.left) == pytest.approx(J)


@pytest.mark.parametrize("mdp", [MDP, SymbolicMDP(steps=2), SymbolicMDP(states=2, actions=3)])
def test_a_wrong_vector_step_gives_numbers(mdp):
    mean, gradient = mdp.names()
    where = {mean: mdp.expected(reward_to_go), gradient: mdp.gradient}
    for wrong, factor in [(mdp.gamma * gradient, mdp.gamma), (0, sp.S.Zero)]:
        with pytest.raises(ProofFailed, match=r"step 1 is wrong\. At") as failure:
            prove("T", mean, (wrong, "a slip"), where=where, fixed=mdp.size)
        found = failure.value.comparison
        assert found.left == mdp.gradient.subs(found.point)
        assert sp.Matrix([found.right]) == factor.subs(found.point) * found.left


def test_every_entry_has_a_symbol_of_its_own():
    assert len(set(SymbolicMDP.symbols("r", 12, 12).flat)) == 144


def test_too_many_batches_are_refused():
    with pytest.raises(ValueError, match="limit"):
        MDP.expected(total_return, batch_size=3)


def test_weights_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match=r"returned shape \(2,\)"):
        MDP.expected(lambda episodes: episodes.rewards.sum(axis=1), batch_size=2)
