"""Check what a user's own Environment answers."""

import re
from operator import length_hint

import numpy as np
from numpy.typing import ArrayLike

from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse.problems.environments import TRUNCATED, Answer, Environment


class Guarded(Environment):
    """A user's environment, whose answers are checked and whose arrays are never shared."""

    def __init__(self, env: Environment) -> None:
        self.env, self.name, self.capacity = env, type(env).__name__, env.capacity
        self.state_space, self.action_space = env.state_space, env.action_space
        self.lacks_keep = type(env).keep is Environment.keep

    def reset(self, n: int, rng: np.random.Generator) -> Array:
        self.over, self.n, before = np.zeros(n, bool), n, dict(vars(self.env))
        states = self.env.reset(n, rng)
        self.set_by_reset = [k for k, value in vars(self.env).items() if value is not before.get(k)]
        return self._states("reset", states, 0)

    def step(self, states: Array, actions: Array, t: int, rng: np.random.Generator) -> Answer:
        try:
            answer = self.env.step(states.copy(), actions.copy(), t, rng)
            if not isinstance(answer, tuple | list) or len(answer) != 3:
                raise ValueError(f"{self.name}.step must return (states, rewards, ended)")
            rewards, ended = self._each("rewards", answer[1]), self._each("ended", answer[2])
            ended = require.indices(f"{self.name}.step's ended", ended, TRUNCATED + 1)
            self.over |= ended != 0
            return self._states("step", answer[0], states), rewards, ended
        except Exception as error:
            # After episodes were dropped, an error that quotes their number shows an uncut array.
            quoted = re.search(rf"\b({self.n}|size {len(states)})\b", str(error))
            if self.lacks_keep and len(states) < self.n and quoted:
                raise self._needs_keep("an array") from error
            raise

    def keep(self, unfinished: Array) -> None:
        self.over = self.over[unfinished]
        self.env.keep(unfinished)
        for name in self.set_by_reset if self.lacks_keep else []:
            rows = getattr(self.env, name)  # uncut, they may pass to the wrong episodes
            if isinstance(rows, list | np.ndarray) and length_hint(rows) == self.n:
                moves = [(new, old) for new, old in enumerate(unfinished.nonzero()[0]) if new < old]
                if not all(np.array_equal(rows[new], rows[old]) for new, old in moves):
                    raise self._needs_keep(f"self.{name}")

    def _needs_keep(self, what: str) -> ValueError:
        return ValueError(
            f"{self.name} holds {what} with an entry for each episode, but finished episodes are "
            "dropped as play goes on. Add a method keep(self, unfinished) that cuts each such "
            "array: self.x = self.x[unfinished]"
        )

    def _each(self, what: str, value: ArrayLike) -> Array:
        """Return one number for each episode. A single number serves them all."""
        name = f"{self.name}.step's {what}"
        shapes = {"one an episode, (n,)": self.over.shape, "one number": ()}
        return np.full(self.over.shape, require.shaped(name, value, shapes, finite=False))

    def _states(self, method: str, value: ArrayLike, before: ArrayLike) -> Array:
        name, n = f"{self.name}.{method}'s states", len(self.over)
        size, discrete = self.env.state_space
        shapes: dict[str, tuple[int, ...]] = {} if discrete else {"(n, size)": (n, size)}
        if discrete or size == 1:
            shapes["(n,)"] = (n,)
        states = require.shaped(name, value, shapes, finite=False)
        if not discrete:
            return states.reshape(n, size)
        # An episode that ends by leaving the states stays where it was, so the policy can read it.
        left = self.over & ((states < 0) | (states >= size))
        return require.indices(name, np.where(left, before, states), size)
