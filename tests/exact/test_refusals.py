"""What has no exact answer, or too costly a one, is refused by name."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracle import cases, draw_case, quick, with_a_loop

import pgcourse as pg
from pgcourse import estimators, exact

some_cases = cases(states=st.integers(2, 3), actions=st.integers(2, 3), ending=st.just(False))
MDP, _, _ = draw_case(0, 3, 2, 0.9, 3, False, True).build()


def test_a_baseline_that_fits_states_and_parameters_alike_is_not_guessed():
    policy = pg.SoftmaxPolicy(np.arange(18).reshape(3, 2, 3) % 4)
    with pytest.raises(ValueError, match="per_parameter"):
        exact.total_return_moments(MDP, policy, [0, 0, 0], [1, 2, 3])


@quick
@given(st.floats(1e-9, 1), st.integers(-1, 1))
def test_a_reachable_loop_is_refused(entered, reward):
    mdp, policy, theta = with_a_loop(entered, reward)
    for function in exact.objective, exact.gradient, exact.occupancy, exact.reward_to_go_moments:
        with pytest.raises(ValueError, match=r"may never end.*state 1"):
            function(mdp, policy, theta)
    with pytest.raises(ValueError, match="may never end"):
        exact.optimal_objective(mdp)
    with pytest.raises(ValueError, match="infinite variance"):
        exact.total_return_moments(mdp.replace(gamma=0.5), policy, theta)


@pytest.mark.parametrize("reward", [-1, 0, 1])
def test_an_unreachable_loop_is_harmless(reward):
    problem = with_a_loop(0, reward)
    assert exact.objective(*problem) == 2
    assert exact.optimal_objective(problem[0]) == 3
    V = exact.state_values(*problem)
    assert_array_equal(V, [2, np.nan, 0])
    assert_allclose(exact.reward_to_go_moments(*problem, V).mean, [0.5])
    assert_allclose(exact.moments(*problem, estimators.total_return).mean, [0.5])


@pytest.mark.parametrize("logit", [30, 40, 1000])
def test_a_policy_that_all_but_never_ends_is_refused(logit):
    mdp = pg.problems.corridor()
    with pytest.raises(ValueError, match="may never end"):
        exact.objective(mdp, pg.SoftmaxPolicy.coin(mdp), [logit])


@quick
@given(some_cases, st.sampled_from([(30, 1), (10**5, 1), (None, 1), (2, 50), (2, 10**6)]))
def test_enumeration_refuses_too_much_work_before_starting(case, sizes):
    case.transitions[...] = 1 / len(case.start)
    with pytest.raises(ValueError, match=r"too much to enumerate.*recursion"):
        exact.moments(*case.build(horizon=sizes[0]), pytest.fail, sizes[1])


def test_results_too_large_to_hold_are_refused():
    policy = pg.SoftmaxPolicy.tabular(MDP)
    with pytest.raises(ValueError, match="fewer thetas"):
        exact.action_values(MDP.replace(horizon=1000), policy, np.zeros((10**5, 6)))
    wide = pg.problems.bandit(np.arange(500), noise=0)
    with pytest.raises(ValueError, match=r"estimates.*limit"):
        exact.moments(wide, pg.SoftmaxPolicy.tabular(wide), np.zeros(500), pytest.fail, 2)


@pytest.mark.parametrize("forks", [0, 1])
def test_enumeration_refuses_few_episodes_if_they_are_long(forks):
    table = [[[(0.5, s, 0, False), (0.5, s + 1, 0, False)]] for s in range(forks)]
    table.append([[(1, forks, 0, False)]])
    mdp = pg.MDP.from_outcomes(table, np.arange(forks + 1) == 0, horizon=1001)
    with pytest.raises(ValueError, match="1,000 steps"):
        exact.enumerate_episodes(mdp, pg.SoftmaxPolicy.blind(mdp), [0])


def test_a_recursion_too_large_to_hold_is_refused():
    mdp = pg.problems.sequence(sum, 12)
    policy = pg.SoftmaxPolicy.tabular(mdp)
    with pytest.raises(ValueError, match=r"recursion.*limit"):
        exact.reward_to_go_moments(mdp, policy, np.zeros(policy.size))
