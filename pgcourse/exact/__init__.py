"""True values, gradients and variances of a finite MDP, with no sampling."""

from pgcourse.exact.enumeration import all_estimates, enumerate_episodes, moments
from pgcourse.exact.optimal import optimal_objective, optimal_values
from pgcourse.exact.recursion import (
    Moments,
    gae_moments,
    optimal_baseline,
    reward_to_go_moments,
    total_return_moments,
)
from pgcourse.exact.values import action_values, gradient, objective, occupancy, state_values

__all__ = [
    "Moments",
    "action_values",
    "all_estimates",
    "enumerate_episodes",
    "gae_moments",
    "gradient",
    "moments",
    "objective",
    "occupancy",
    "optimal_baseline",
    "optimal_objective",
    "optimal_values",
    "reward_to_go_moments",
    "state_values",
    "total_return_moments",
]
