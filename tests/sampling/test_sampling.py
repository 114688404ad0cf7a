"""Sampled episodes against exact values, and the promises about their arrays."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from oracle import assert_mean, assert_moments, cases, draw_case, quick

import pgcourse as pg
from pgcourse import estimators, exact


@quick
@given(cases())
def test_every_sampled_step_obeys_the_mdp(case):
    episodes = pg.rollout(*case.build(), 20, seed=0)
    assert episodes.rewards.shape == (20, episodes.alive.sum(axis=1).max())
    assert not episodes.truncated.any()
    for i, length in enumerate(episodes.alive.sum(axis=1)):
        path = [*episodes.states[i, :length], episodes.final_states[i]]
        assert path[-1] in case.terminal or length == case.horizon
        for t, a in enumerate(episodes.actions[i, :length]):
            assert path[t] not in case.terminal
            assert case.transitions[path[t], a, path[t + 1]] > 0
            assert episodes.rewards[i, t] == case.rewards[path[t], a, path[t + 1]]
            assert_allclose(np.exp(episodes.log_probs[i, t]), case.pi(path[t], case.theta)[a])
            assert_allclose(episodes.scores[i, t], case.score(path[t], a), atol=1e-8)
    for array in episodes.states, episodes.actions, episodes.rewards, episodes.scores:
        assert not array[~episodes.alive].any()
        assert not array.flags.writeable


@pytest.mark.parametrize("horizon", [None, 6])
@pytest.mark.parametrize("tabular", [True, False])
def test_sampled_moments_match_exact_ones(horizon, tabular):
    problem = draw_case(5, 5, 3, 0.9, horizon, True, tabular).build(reward_std=2.0)
    episodes, V = pg.rollout(*problem, 40_000, seed=0), np.arange(5.0)
    assert_mean(estimators.episode_returns(episodes), exact.objective(*problem))
    assert_moments(episodes, estimators.gae(episodes, V, 0.5), exact.gae_moments(*problem, V, 0.5))
    total = exact.total_return_moments(*problem, 1.0)
    assert_moments(episodes, estimators.total_return(episodes, 1.0), total)


def test_each_run_is_played_by_its_own_theta():
    mdp = pg.problems.corridor()
    policy, thetas = pg.SoftmaxPolicy.coin(mdp), np.array([[-2.0], [0.3], [2.5]])
    returns = pg.rollout(mdp, policy, thetas, 5000, seed=0).rewards.sum(axis=2)
    assert_mean(returns.T, exact.objective(mdp, policy, thetas))


def test_each_run_has_its_own_bandit():
    means = np.array([[1.0, 2, 3], [40, 50, 60]])
    mdp = pg.problems.bandit(means, noise=0)
    episodes = pg.rollout(mdp, pg.SoftmaxPolicy.tabular(mdp), np.zeros(3), 50, seed=0)
    assert_array_equal(
        episodes.rewards[..., 0], np.take_along_axis(means, episodes.actions[..., 0], 1)
    )


def test_the_seed_decides_and_global_state_is_untouched():
    problem = draw_case(0, 3, 2, 0.9, 5, True, True).build()
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first, again, other = (pg.rollout(*problem, 50, seed=s).rewards.sum() for s in (1, 1, 2))
    assert first == again != other
    assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_gradient_is_the_mean_weighted_score_and_ignores_padding():
    mdp, policy, theta = draw_case(6, 3, 2, 0.9, 5, True, False).build()
    episodes, rng = pg.rollout(mdp, policy, theta, 30, seed=0), np.random.default_rng(0)
    assert not episodes.alive.all()
    for shape in episodes.shape, (30, 1), episodes.scores.shape:
        weights = rng.normal(size=shape)
        expected = (np.atleast_3d(weights) * episodes.scores).sum(axis=1).mean(axis=0)
        if shape[1] > 1:
            weights[~episodes.alive] = np.nan
        assert_allclose(policy.gradient(theta, episodes, weights), expected)


def test_episodes_by_hand():
    episodes = pg.Episodes(
        [[0, 1, 1], [1, 9, 9]],
        [[1, 0, 1], [0, 9, 9]],
        [[1, 2, 3], [4, 9, 9]],
        alive=[[1, 1, 1], [1, 0, 0]],
        gamma=0.5,
    )
    assert_array_equal(episodes.rewards, [[1, 2, 3], [4, 0, 0]])
    assert_array_equal(estimators.reward_to_go(episodes), [[2.75, 1.75, 0.75], [4, 0, 0]])
    assert_array_equal(episodes[1].rewards, [[4]])
    other = episodes.replace(rewards=np.ones((2, 3)), gamma=1)
    assert_array_equal(estimators.total_return(other), [[3], [1]])
    assert_array_equal(estimators.total_return(episodes), [[2.75], [4]])
    assert_array_equal(pg.returns_to_go([1, 2, 3], 0.5), [2.75, 3.5, 3])


@pytest.mark.parametrize("values", [[10, 20, 40], lambda e: 10 * 2.0**e.states])
def test_gae_bootstraps_after_truncation_only(values):
    episodes = pg.Episodes(
        [[0, 1], [0, 1], [0, 0]],
        np.zeros((3, 2), int),
        np.ones((3, 2)),
        alive=[[1, 1], [1, 1], [1, 0]],
        gamma=0.5,
        final_states=[2, 2, 2],
        truncated=[False, True, True],
    )
    weights = estimators.gae(episodes, values, lam=1)
    assert_array_equal(weights, [[-8.5, -9.5], [1.5, 0.5], [11, 0]])


def test_importing_the_package_loads_no_heavy_library():
    heavy = "{'matplotlib', 'ipywidgets', 'sympy', 'gymnasium'}"
    code = f"import sys, pgcourse; assert not {heavy} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_final_state_is_not_rounded_to_whole_number_states():
    episodes = pg.Episodes([[[0], [1]]], [[0, 0]], [[0, 0]], final_states=[[1.5]], truncated=[1])
    assert_array_equal(estimators.td_errors(episodes, lambda e: e.states[..., 0]), [[1, 0.5]])


@pytest.mark.parametrize(
    ("cap", "length", "truncated"), [(2, 2, True), (3, 3, False), (9, 3, False)]
)
def test_a_cap_truncates_only_before_the_horizon(cap, length, truncated):
    mdp, policy, theta = draw_case(0, 3, 2, 0.9, 3, False, True).build()
    episodes = pg.rollout(mdp, policy, theta, 2, seed=0, max_steps=cap, gamma=0.5)
    assert_array_equal(episodes.discounts, [1, 0.5, 0.25][:length])
    assert_array_equal(episodes.truncated, [truncated] * 2)


def test_a_few_episodes_at_a_time_match_exact_values():
    problem, rng = draw_case(8, 3, 2, 0.9, 6, False, True).build(), np.random.default_rng(0)
    batches = [pg.rollout(*problem, 50, seed=rng) for _ in range(200)]
    states = np.concatenate([batch.states for batch in batches])
    visits = (states[..., None] == np.arange(3)) * batches[0].discounts[:, None]
    assert_mean(visits, exact.occupancy(*problem))


class Walk(pg.Environment):
    """Move one cell left or right from cell 1, and end on leaving cells 0 to 2. Step t pays t."""

    state_space, action_space, capacity = pg.Space(3, True), pg.Space(2, True), 69

    def reset(self, n, rng):
        self.pay = np.zeros(n)
        return np.ones(n, int)

    def step(self, states, actions, t, rng):
        actions *= 2  # every array is reused, as thrifty code would
        states += actions - 1
        self.pay[:] = t
        return states, self.pay[: len(states)], (states < 0) | (states > 2)


def test_your_own_environment_may_reuse_arrays_and_end_outside_its_states():
    episodes = pg.rollout(Walk(), pg.SoftmaxPolicy.coin(Walk()), [0], 2000, seed=0)
    moves = 2 * episodes.actions - 1
    assert_array_equal(episodes.states, (1 + moves.cumsum(axis=1) - moves) * episodes.alive)
    assert_array_equal(episodes.rewards, np.arange(episodes.width) * episodes.alive)
    assert_array_equal(
        episodes.final_states, episodes.states[np.arange(2000), episodes.lengths - 1]
    )
    assert_mean(episodes.lengths, 4)  # gambler's ruin, two cells from either end


def drifting(step, discrete=False):
    class Drift(pg.Environment):
        state_space, action_space, horizon = pg.Space(1, discrete), pg.Space(2, True), 3

        def reset(self, n, rng):
            return [0] * n

        def step(self, states, actions, t, rng):
            return step(states)

    return pg.rollout(Drift(), pg.MLPPolicy(1, ()), np.zeros(4), 2, seed=0)


def test_your_own_environment_may_answer_with_lists_and_single_numbers():
    episodes = drifting(lambda states: (states[:, 0] + 0.5, -1, False))
    assert_array_equal(episodes.states, [[[0], [0.5], [1]]] * 2)
    assert_array_equal(episodes.final_states, [[1.5]] * 2)
    assert_array_equal(episodes.rewards, -np.ones((2, 3)))


@pytest.mark.parametrize(
    ("step", "discrete", "words"),
    [
        (lambda x: (x, x, False), False, r"Drift.step's rewards has shape \(2, 1\)"),
        (lambda x: (x.T, 0, False), False, r"Drift.step's states has shape \(1, 2\)"),
        (lambda x: (x, 0, False, False, {}), False, r"must return \(states, rewards, ended\)"),
        (lambda x: (x, 0, 0.5), False, "ended holds 0.5"),
        (lambda x: (x - 1, 0, False), True, "states holds -1"),
    ],
)
def test_a_wrong_answer_from_your_own_environment_is_named(step, discrete, words):
    with pytest.raises(ValueError, match=words):
        drifting(step, discrete)


def test_batch_baselines_by_hand():
    episodes = pg.Episodes([[0]] * 3, [[0]] * 3, [[1], [2], [6]])
    assert_array_equal(estimators.batch_mean(episodes), [[-2], [-1], [3]])
    assert_array_equal(estimators.leave_one_out(episodes), [[-3], [-1.5], [4.5]])


class Arms(pg.Environment):
    state_space, action_space, horizon = pg.Space(1, True), pg.Space(4, True), 1

    def reset(self, n, rng):
        return np.zeros(n, int)

    def step(self, states, actions, t, rng):
        return states, 0, True


@pytest.mark.parametrize("env", [Arms(), pg.problems.bandit([0] * 4)])
@pytest.mark.parametrize("network", [False, True])
def test_four_actions_are_drawn_with_their_probabilities_in_many_runs(env, network):
    chances = np.array([0.05, 0.15, 0.3, 0.5])
    policy = pg.MLPPolicy(1, (), 4) if network else pg.SoftmaxPolicy.tabular(env)
    theta = np.log(chances).repeat(2) / 2 if network else np.log(chances)
    actions = pg.rollout(env, policy, [theta] * 100, 200, seed=0).actions
    assert_mean(actions.reshape(-1, 1) == np.arange(4), chances)
