"""A small MDP in which every number is a symbol, for running real estimators on."""

import itertools
from collections.abc import Callable
from functools import cached_property

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from pgcourse._support.arrays import Array
from pgcourse.episodes import Episodes
from pgcourse.exact.enumeration import ordered_batches
from pgcourse.proofs.expressions import chance_among, read

MOST_BATCHES = 1100


class SymbolicMDP:
    """Every MDP of one size, under every policy. The defaults give a two-armed bandit.

    The attributes `start` (S,), `transitions` (S, A, S), `rewards` (S, A), `policy` (S, A) and
    `gamma` are symbols. Each distribution's last probability is 1 minus the others. The policy's
    parameters, `theta`, are its own free probabilities, so by the chain rule what holds here
    holds for any differentiable policy. Every episode lasts `steps` steps.
    """

    def __init__(self, states: int = 1, actions: int = 2, steps: int = 1) -> None:
        if states < 1 or actions < 2 or steps < 1:
            raise ValueError("expected at least 1 state, 2 actions and 1 step")
        self.states, self.actions, self.steps = states, actions, steps
        self._check_size(batch_size=1)
        self.gamma = sp.Symbol("gamma", positive=True)
        self.rewards = self.symbols("r", states, actions)
        self.start = self._distributions("mu", states)
        self.transitions = self._distributions("p", states, actions, states)
        self.policy = self._distributions("pi", states, actions)
        self.theta = list(self.policy[:, :-1].flat)

    @staticmethod
    def symbols(name: str, *shape: int) -> Array:
        """Return an array of new symbols: symbols("b", 2) is [b_0, b_1], a state baseline."""
        between = "," if max(shape, default=0) > 10 else ""  # r_1,11 is not r_11,1
        names = [f"{name}_{between.join(map(str, index))}" for index in np.ndindex(shape)]
        return np.array([sp.Symbol(name, real=True) for name in names]).reshape(shape)

    def names(self) -> tuple[sp.MatrixSymbol, sp.MatrixSymbol]:
        """Return short names to display for `expected(...)` and `gradient`, through `where`."""
        D = len(self.theta)
        return sp.MatrixSymbol(r"\mathbb{E}[\hat X]", D, 1), sp.MatrixSymbol(r"\nabla J", D, 1)

    @property
    def size(self) -> str:
        """The words for `prove`'s `fixed`."""
        if self.states == self.steps == 1:
            return f"a bandit with {self.actions} arms, any rewards and any policy"
        states = f"{self.states} state{'s' * (self.states > 1)}"
        steps = f"{self.steps} step{'s' * (self.steps > 1)}"
        anything = "any rewards, dynamics, policy and discount"
        return f"{states}, {self.actions} actions and {steps}, with {anything}"

    @cached_property
    def values(self) -> Array:
        """The true critic V[t, s], (steps, S), from the Bellman equation."""
        values = np.zeros((self.steps + 1, self.states), object)
        for t in reversed(range(self.steps)):
            Q = self.rewards + self.gamma * (self.transitions @ values[t + 1])
            values[t] = (self.policy * Q).sum(axis=1)
        return values[:-1]

    @property
    def objective(self) -> sp.Expr:
        """J, found with no episodes and no estimator."""
        return self.start @ self.values[0]

    @cached_property
    def gradient(self) -> sp.ImmutableMatrix:
        """The derivative of J by each parameter, as a column."""
        return sp.ImmutableMatrix([self.objective.diff(parameter) for parameter in self.theta])

    @cached_property
    def episodes(self) -> Episodes:
        """Every possible episode, as one batch."""
        pairs = list(np.ndindex(self.states, self.actions))
        paths = np.array(list(itertools.product(pairs, repeat=self.steps)))
        s, a = paths[..., 0], paths[..., 1]
        logs = np.vectorize(sp.log)(self.policy)
        scores = np.stack([np.vectorize(sp.diff)(logs, x) for x in self.theta], axis=-1)
        return Episodes(
            s, a, self.rewards[s, a], gamma=self.gamma, log_probs=logs[s, a], scores=scores[s, a]
        )

    @cached_property
    def probabilities(self) -> Array:
        """The probability of each of `episodes`."""
        s, a = self.episodes.states, self.episodes.actions
        moves = self.transitions[s[:, :-1], a[:, :-1], s[:, 1:]]
        return self.start[s[:, 0]] * self.policy[s, a].prod(axis=1) * moves.prod(axis=1)

    def expected(
        self, estimator: Callable[[Episodes], ArrayLike], batch_size: int = 1
    ) -> sp.ImmutableMatrix:
        """Run the estimator on every possible batch; return its estimate's mean, as a column."""
        self._check_size(batch_size)
        terms = []
        for chosen, chance in zip(*ordered_batches(self.probabilities, batch_size), strict=True):
            batch = self.episodes[chosen]
            terms.append(batch.scores * (chance / batch_size) * self._weights(estimator, batch))
        by_parameter = np.reshape(terms, (-1, len(self.theta))).T
        return sp.ImmutableMatrix([sp.Add(*column) for column in by_parameter])

    def _weights(self, estimator: Callable[[Episodes], ArrayLike], batch: Episodes) -> Array:
        weights = np.asarray(estimator(batch), dtype=object)
        N, T, D = batch.scores.shape
        if weights.shape not in [(N, 1), (N, T), (N, 1, D), (N, T, D)]:
            raise ValueError(
                f"the estimator returned shape {weights.shape}; "
                f"expected {(N, T)}, {(N, 1)} or {(N, T, D)}"
            )
        return np.atleast_3d(np.frompyfunc(read, 1, 1)(weights))

    def _distributions(self, name: str, *shape: int) -> Array:
        chance = chance_among(shape[-1])
        table = np.vectorize(lambda s: chance(s.name, positive=True))(self.symbols(name, *shape))
        table[..., -1] = sp.S.One - table[..., :-1].sum(axis=-1)
        return table

    def _check_size(self, batch_size: int) -> None:
        if batch_size < 1:
            raise ValueError(f"batch_size is {batch_size}; expected 1 or more")
        draws = self.steps * batch_size
        if draws > MOST_BATCHES or (self.states * self.actions) ** draws > MOST_BATCHES:
            raise ValueError(
                f"there are {self.states * self.actions}^{draws} possible batches, and the limit "
                f"is {MOST_BATCHES:,}: use fewer states, actions or steps, or a smaller batch"
            )
