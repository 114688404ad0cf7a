"""Call a user's function on many runs: all at once if it is marked, otherwise one by one."""

from collections.abc import Callable
from functools import partial
from inspect import isfunction, ismethod
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pgcourse._support import require
from pgcourse._support.arrays import Array, ranges

if TYPE_CHECKING:
    from pgcourse.episodes import Episodes

Function = TypeVar("Function", bound=Callable[..., object])
Estimator = Callable[["Episodes"], ArrayLike]
Hook = Callable[[Array, "Episodes"], ArrayLike]

SMALL = 2**18  # padded arrays of this many entries cost too little to be worth splitting


def batched(function: Function) -> Function:
    """Mark a function as taking arrays with a leading runs axis. It is called once an update."""
    markable: Any = partial(function) if ismethod(function) else function
    return _marked(markable, "together")


def separable(function: Function) -> Function:
    """Mark a batched function that knows no run by its position, and so may be given any subset."""
    return _marked(function, "in groups")


def _marked(function: Function, mode: str) -> Function:
    # Naming the code keeps functools.wraps from passing the mark on to a plain wrapper.
    function.batched = mode, getattr(function, "__code__", None)  # type: ignore[attr-defined]
    return function


def calling(function: object) -> str:
    """Return how `function` takes its runs: "singly", "together" or "in groups"."""
    if isinstance(function, partial) and "batched" not in vars(function):
        parts = function.func, *filter(callable, (*function.args, *function.keywords.values()))
        return min(map(calling, parts), key=["singly", "together", "in groups"].index)
    if "batched" not in getattr(function, "__dict__", {}) and isfunction(type(function).__call__):
        function = type(function).__call__  # an object, whose class may mark its __call__
    mode, code = getattr(function, "__dict__", {}).get("batched", ("singly", None))
    return mode if code is getattr(function, "__code__", None) else "singly"


def each_run(
    name: str, hook: Hook, theta: Array, episodes: "Episodes", like: Array | None
) -> Array:
    """Return hook(theta, episodes) for every run. It must have the shape of `like`, if given."""
    if calling(hook) == "singly":
        results: object = [hook(theta[run].copy(), episodes[run]) for run in range(len(theta))]
    else:
        results = hook(theta.copy(), episodes)
    if results is None or (isinstance(results, list) and results[0] is None):
        raise ValueError(f"{name} returned None. Is a return missing?")
    array = require.numbers(f"what {name} returned", results, finite=False)
    expected = (len(theta), *array.shape[1:]) if like is None else like.shape
    if array.shape != expected:
        raise ValueError(f"{name} returned shape {array.shape}, runs first; expected {expected}")
    return array


def weigh(estimator: Estimator, episodes: "Episodes") -> Array:
    """Return an estimator's weights for the live steps of every run, (M,) or (M, D)."""
    mode = calling(estimator)
    if mode == "in groups":
        return weigh_in_groups(lambda _, some: estimator(some), episodes)
    batches = [episodes] if mode == "together" else (episodes[r] for r in range(len(episodes)))
    return np.concatenate([checked_weights(estimator(batch), batch) for batch in batches])


def weigh_in_groups(
    estimator: Callable[[Array | slice, "Episodes"], ArrayLike], episodes: "Episodes"
) -> Array:
    """Call estimator(runs, their episodes), keeping very long runs from padding all the others."""
    small = episodes.lengths.size * episodes.width <= SMALL
    if small or episodes.width <= 4 * (widths := episodes.lengths.max(axis=1)).mean():
        return checked_weights(estimator(slice(None), episodes), episodes)
    scale, counts = np.log2(widths + 1) // 2, episodes.steps.counts
    groups = [np.flatnonzero(scale == each) for each in np.unique(scale)]
    batches = ((runs, episodes[runs]) for runs in groups)
    parts = np.concatenate([checked_weights(estimator(r, some), some) for r, some in batches])
    order, weights = np.concatenate(groups), np.empty_like(parts)
    weights[ranges(episodes.starts[order, 0], counts[order])] = parts
    return weights


def checked_weights(weights: ArrayLike | None, episodes: "Episodes") -> Array:
    """Return the live steps' weights, provided that an estimator's result is of a usable shape."""
    if weights is None:
        raise ValueError("the estimator returned None; expected weights. Is a return missing?")
    return episodes.origin.policy.live_weights(weights, episodes, "the estimator's result")
