"""MDPs, simulated environments, Gymnasium, and the course's stock problems."""

from pgcourse.problems.simulated import CartPole, LinearQuadratic, cartpole, linear_quadratic
from pgcourse.problems.stock import bandit, corridor, gridworld, histories, random_mdp, sequence

__all__ = [
    "CartPole",
    "LinearQuadratic",
    "bandit",
    "cartpole",
    "corridor",
    "gridworld",
    "histories",
    "linear_quadratic",
    "random_mdp",
    "sequence",
]
