"""Estimators that learn their baseline or critic as training goes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from pgcourse._support import require
from pgcourse._support.arrays import Array, require_room
from pgcourse._support.batching import weigh, weigh_in_groups
from pgcourse.episodes import Episodes
from pgcourse.estimators import advantages, episode_returns
from pgcourse.optimizers import State, adam, adam_start
from pgcourse.policies.networks import Network
from pgcourse.problems.environments import Problem

SMALLER = "Use a smaller batch, or LinearCritic"


class Learned(ABC):
    """An estimator with state. `train` keeps one state a run, and starts afresh on every call."""

    @abstractmethod
    def start(self, problem: Problem, runs: int, rng: np.random.Generator) -> State:
        """Return a dict of arrays, each with a leading runs axis."""

    @abstractmethod
    def step(self, state: State, episodes: Episodes) -> Array:
        """Take the weights for episodes (runs, N, T), and only then learn, by updating `state`."""

    def __call__(self, episodes: Episodes) -> NoReturn:
        raise TypeError(
            f"{type(self).__name__} is an estimator with state that changes as it learns, so only "
            "train can use it. Pass its frozen values, from history.learned, to total_return, "
            "reward_to_go or gae instead"
        )


def start_weighing(
    estimator: Any, problem: Problem, runs: int, rng: np.random.Generator
) -> tuple[Callable[[Episodes], Array], State]:
    """Return the function with which `train` weighs every run's steps, and the state it learns."""
    if not isinstance(estimator, Learned):
        return partial(weigh, estimator), {}
    state = estimator.start(problem, runs, rng)

    def step(some: Array | slice, episodes: Episodes) -> Array:
        part = {name: array[some].copy() for name, array in state.items()}
        weights = estimator.step(part, episodes)
        for name, array in part.items():
            state[name][some] = array
        return weights

    return partial(weigh_in_groups, step), state


class RunningMean(Learned):
    """w = R - b, where b is the mean return of earlier batches.

    Batch n moves b a share 1 / n of the way to its mean, or `rate` once that is more, so that b
    forgets. With `include_current`, b takes in the batch before it is used, as in Sutton & Barto's
    Fig. 2.5.
    """

    def __init__(self, rate: float | None = None, include_current: bool = False) -> None:
        self.rate = 0 if rate is None else require.number("rate", rate, 0, 1)
        self.include_current = include_current

    def start(self, problem: Problem, runs: int, rng: np.random.Generator) -> State:
        return {"baseline": np.zeros(runs), "batches": np.zeros(runs)}

    def step(self, state: State, episodes: Episodes) -> Array:
        R, b = episode_returns(episodes), state["baseline"]
        state["batches"] = state["batches"] + 1
        rate = np.maximum(1 / state["batches"], self.rate)
        state["baseline"] = b + rate * (R.mean(axis=(1, 2)) - b)
        return R - (state["baseline"] if self.include_current else b)[:, None, None]


class LinearCritic(Learned):
    """w_t = gamma^t A_t, for V(s) = features[s] @ weights. At lam = 1, A_t = G_t - V(s_t).

    After each batch, weights += step_size * (the mean over its steps of A_t * features[s_t]).
    `features` is (S, K); by default each state has a value of its own.
    """

    def __init__(
        self, step_size: float = 0.1, lam: float = 1.0, features: ArrayLike | None = None
    ) -> None:
        self.step_size = require.number("step_size", step_size, 0)
        self.lam = require.number("lam", lam, 0, 1)
        self.features = None if features is None else require.numbers("features", features)

    def start(self, problem: Problem, runs: int, rng: np.random.Generator) -> State:
        size, discrete = problem.state_space
        if not discrete:
            raise ValueError("LinearCritic needs discrete states; use MLPCritic for vectors")
        if self.features is not None and self.features.shape[:-1] != (size,):
            raise ValueError(f"features has shape {self.features.shape}; expected ({size}, K)")
        return {"values": np.zeros((runs, size))}

    def step(self, state: State, episodes: Episodes) -> Array:
        values, run = state["values"], np.arange(len(episodes))
        A = advantages(episodes, lambda seen: values[run[:, None, None], seen.states], self.lam)

        steps = episodes.steps
        cells = steps.by_step(run) * values.shape[1] + steps.states
        errors = np.bincount(cells, episodes.live(A), values.size).reshape(values.shape)
        if self.features is not None:
            errors = errors @ self.features @ self.features.T
        state["values"] = values + self.step_size * errors / np.maximum(steps.counts, 1)[:, None]
        return episodes.discounts * A


class MLPCritic(Learned):
    """w_t = gamma^t A_t, for V computed by a tanh network. At lam = 1, A_t = G_t - V(s_t).

    After each batch the network takes `epochs` Adam steps towards the targets V(s_t) + A_t. Its
    output is multiplied by `scale`, the rough size of a return. If the problem has a horizon the
    network also sees t / horizon, since a state's value then depends on the time left.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = (32,),
        step_size: float = 0.04,
        lam: float = 1.0,
        epochs: int = 5,
        scale: float = 20.0,
    ) -> None:
        self.hidden, self.step_size = hidden, require.number("step_size", step_size, 0)
        self.lam, self.epochs = require.number("lam", lam, 0, 1), require.count("epochs", epochs)
        self.scale = require.number("scale", scale, 1e-12)

    def start(self, problem: Problem, runs: int, rng: np.random.Generator) -> State:
        theta = self._network(problem).initial(runs, rng)
        return {"theta": theta, **adam_start(theta)}

    def values(self, theta: ArrayLike, episodes: Episodes) -> Array:
        """Return V(s_t), (N, T), for a critic's parameters such as history.learned["theta"][0]."""
        if episodes.origin.problem is None:
            raise ValueError("these episodes were built by hand; expected ones from rollout")
        network, counts = self._network(episodes.origin.problem), episodes.steps.counts
        shape = len(counts), network.size
        shapes = {"the critic's parameters": shape[1:], "a row of them a run": shape}
        theta = require.shaped("theta", theta, shapes, finite=False)
        theta = np.broadcast_to(theta.astype(np.float32), shape)
        outputs = network.predict(theta, self._inputs(episodes), counts)
        return episodes.pad(self.scale * outputs[:, 0].astype(float))

    def step(self, state: State, episodes: Episodes) -> Array:
        V = self.values(state["theta"], episodes.with_final_states())
        A = advantages(episodes, lambda _: V, self.lam)

        targets = episodes.live(V[..., : episodes.width] + A) / self.scale
        network, counts = self._network(episodes.origin.problem), episodes.steps.counts
        steps, ones = episodes.steps._replace(states=self._inputs(episodes)), np.ones(len(targets))
        for _ in range(self.epochs):
            total = network.gradient(state["theta"].astype(np.float32), steps, ones, targets)
            direction = adam(state, total / np.maximum(counts, 1)[:, None])
            state["theta"] = state["theta"] + self.step_size * direction
        return episodes.discounts * A

    def _network(self, problem: Problem) -> Network:
        return Network(problem.state_space.size + bool(problem.horizon), self.hidden, 1)

    def _inputs(self, episodes: Episodes) -> Array:
        problem, states = episodes.origin.problem, episodes.steps.states
        if problem.state_space.discrete:
            require_room("the critic's input", (len(states), problem.state_space.size), SMALLER)
            states = states[:, None] == np.arange(problem.state_space.size)
        clock = [episodes.times / problem.horizon] if problem.horizon else []
        return np.column_stack([states, *clock]).astype(np.float32)
