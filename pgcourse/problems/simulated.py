"""The stock problems whose states are real numbers."""

import numpy as np

from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse.problems.environments import Answer, Environment, Space


class CartPole(Environment):
    """Push a cart left (0) or right (1) to keep a pole up, for a reward of 1 a step.

    The state is (position, velocity, angle, angular velocity). The constants and the Euler step
    are those of Gymnasium's CartPole-v1, after Barto, Sutton and Anderson (1983).
    """

    state_space, action_space = Space(4, discrete=False), Space(2, discrete=True)
    gravity, force, cart_mass, pole_mass, half_length, dt = 9.8, 10.0, 1.0, 0.1, 0.5, 0.02
    max_position, max_angle = 2.4, np.deg2rad(12)

    def __init__(self, gamma: float = 1.0, horizon: int = 500) -> None:
        self.gamma = require.number("gamma", gamma, 0, 1)
        self.horizon = require.count("horizon", horizon)
        mass = self.cart_mass + self.pole_mass
        self._lever = self.pole_mass * self.half_length / mass
        self._pushes = np.array([-self.force, self.force]) / mass

    def reset(self, n: int, rng: np.random.Generator) -> Array:
        return rng.uniform(-0.05, 0.05, (n, 4))

    def step(self, states: Array, actions: Array, t: int, rng: np.random.Generator) -> Answer:
        _, velocity, angle, spin = states.T
        sin, cos = np.sin(angle), np.cos(angle)
        push = self._pushes[actions] + self._lever * spin * spin * sin
        lean = self._lever * cos
        turn = (self.gravity * sin - cos * push) / (4 / 3 * self.half_length - lean * cos)
        after = states.T + self.dt * np.array([velocity, push - lean * turn, spin, turn])
        fallen = (np.abs(after[0]) > self.max_position) | (np.abs(after[2]) > self.max_angle)
        return after.T, np.ones(len(states)), fallen


class LinearQuadratic(Environment):
    """Steer a number x to zero: x' = x + u + noise * N(0, 1), for a reward of -(x² + effort * u²).

    x starts as N(0, 1). The last step is also charged `cost_to_go` * x'², which solves the Riccati
    equation, so that one rule, u = `optimal_gain` * x, is the best at every step.
    """

    state_space = action_space = Space(1, discrete=False)
    horizon: int

    def __init__(self, effort: float = 1.0, noise: float = 0.1, horizon: int = 5) -> None:
        self.effort = require.number("effort", effort, 0)
        self.noise = require.number("noise", noise, 0)
        self.horizon = require.count("horizon", horizon)
        self.cost_to_go = (1 + (1 + 4 * self.effort) ** 0.5) / 2
        self.optimal_gain = -self.cost_to_go / (self.effort + self.cost_to_go)
        self.optimal_objective = -self.cost_to_go * (1 + self.horizon * self.noise**2)

    def reset(self, n: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((n, 1))

    def step(self, states: Array, actions: Array, t: int, rng: np.random.Generator) -> Answer:
        after = states + actions + self.noise * rng.standard_normal(states.shape)
        cost = states**2 + self.effort * actions**2
        if t == self.horizon - 1:
            cost += self.cost_to_go * after**2
        return after, -cost[:, 0], np.zeros(len(states), bool)


cartpole, linear_quadratic = CartPole, LinearQuadratic
