"""Estimators of the policy gradient. Each turns episodes into weights, and does nothing else.

The estimate is always the mean over episodes of sum_t w[t] * score[t]. A state baseline, or
`values`, is a number, a table of shape (S,) or (horizon, S), or a function episodes -> (N, T).
"""

import numpy as np

from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse._support.batching import separable
from pgcourse._support.tables import Baseline, at_each_step, before_and_after, is_per_parameter
from pgcourse.episodes import Episodes


@require.discounted
def returns_to_go(rewards: Array, gamma: float) -> Array:
    """G_t = r_t + gamma G_{t+1}, with time along the last axis."""
    G = rewards.copy()
    for t in reversed(range(G.shape[-1] - 1)):
        G[..., t] = rewards[..., t] + gamma * G[..., t + 1]
    return G


def episode_returns(episodes: Episodes) -> Array:
    """Return each episode's R = sum_t gamma^t r_t, as a column (N, 1)."""
    return np.einsum("...t,t->...", episodes.rewards, episodes.discounts)[..., None]


@separable
def total_return(
    episodes: Episodes, baseline: Baseline = 0.0, per_parameter: bool | None = None
) -> Array:
    """w = R - b. The baseline may also be (D,), one for each parameter."""
    R, origin = episode_returns(episodes), episodes.origin
    if is_per_parameter(baseline, origin.problem, origin.policy, per_parameter):
        return R[..., None] - require.numbers_or_symbols("baseline", baseline)
    return R - at_each_step(baseline, episodes)


@separable
def reward_to_go(episodes: Episodes, baseline: Baseline = 0.0) -> Array:
    """w_t = gamma^t (G_t - b(s_t))."""
    G = returns_to_go(episodes.rewards, episodes.gamma)
    return episodes.discounts * (G - at_each_step(baseline, episodes))


@separable
def batch_mean(episodes: Episodes) -> Array:
    """w = R - the mean of the batch's R. It shrinks the gradient by (N - 1) / N."""
    R = episode_returns(episodes)
    return R - R.mean(axis=-2, keepdims=True)


@separable
def leave_one_out(episodes: Episodes) -> Array:
    """w = R - the mean of the other episodes' R."""
    R, N = episode_returns(episodes), episodes.shape[-2]
    if N < 2:
        raise ValueError("leave_one_out got a batch of one; expected batch_size >= 2")
    return R - (R.sum(axis=-2, keepdims=True) - R) / (N - 1)


def td_errors(episodes: Episodes, values: Baseline) -> Array:
    """delta_t = r_t + gamma V(s_{t+1}) - V(s_t), with V = 0 after termination."""
    V, V_next = before_and_after(values, episodes)
    deltas = episodes.rewards + episodes.gamma * V_next - V
    return np.where(episodes.alive, deltas, 0)


def advantages(episodes: Episodes, values: Baseline, lam: float) -> Array:
    """A_t = delta_t + gamma lam A_{t+1}: the recursion of the returns, on the TD errors."""
    lam = require.fraction("lam", lam)
    return returns_to_go(td_errors(episodes, values), episodes.gamma * lam)


@separable
def gae(episodes: Episodes, values: Baseline, lam: float) -> Array:
    """w_t = gamma^t A_t: generalised advantage estimation."""
    return episodes.discounts * advantages(episodes, values, lam)
