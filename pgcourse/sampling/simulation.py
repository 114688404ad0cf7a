"""Advance the episodes of an Environment: the policy acts, the environment answers."""

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse.policies.base import Policy
from pgcourse.problems.environments import Environment

Played = tuple[dict[str, Array], Array, Array]  # records, next states, endings: (steps, n, ...)


class SimulationStepper:
    """Plays an Environment, and records each step's state, action and reward."""

    overhead, longest = 2**9, 48

    def __init__(self, env: Environment, policy: Policy, rng: np.random.Generator) -> None:
        self.env, self.policy, self.rng = env, policy, rng
        self.capacity, self.keep = env.capacity, env.keep
        spaces = env.state_space, env.action_space
        self.numbers = 1 + sum(1 if discrete else size for size, discrete in spaces)

    def use(self, theta: Array) -> None:
        """Act by this theta from now on."""
        self.theta = theta

    def reset(self, n: int) -> Array:
        return self.env.reset(n, self.rng)

    def play(self, run: Array, states: Array, t: int, steps: int) -> Played:
        """Take up to `steps` steps from `states` at time t. Episode i belongs to run[i]."""
        counts = np.bincount(run - run[0])
        act = self.policy.actor(self.theta[run[0] : run[-1] + 1], counts, steps, self.rng)
        path, answers = [states], []
        for k in range(steps):
            actions = act(states, k)
            states, rewards, ended = self.env.step(states, actions, t + k, self.rng)
            path.append(states)
            answers.append((actions, rewards, ended))
            if np.count_nonzero(ended) == len(ended):
                break
        actions, rewards, ended = map(np.array, zip(*answers, strict=True))
        visited = np.array(path)
        records = {"states": visited[:-1], "actions": actions, "rewards": rewards.astype(float)}
        return records, visited[1:], ended
