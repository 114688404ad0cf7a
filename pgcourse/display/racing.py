"""Train rivals at every step size, and compare each at its best."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pgcourse import exact
from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse._support.batching import batched, calling
from pgcourse._support.progress import progress_bar
from pgcourse.display.plots import curves
from pgcourse.display.style import distinct_colors, usual_color
from pgcourse.display.text import number
from pgcourse.history import DivergenceError
from pgcourse.policies.base import Policy
from pgcourse.problems.gym import Playable
from pgcourse.training import train


@dataclass(frozen=True, repr=False)
class Trial:
    """One entrant's runs at one step size."""

    values: Array  # (runs, marks): the learning curves
    x: Array  # (runs, marks): the updates, episodes or steps spent by each mark
    returns: Array  # (runs, updates)
    steps: Array  # (runs, updates)
    theta: Array  # (runs, D), after the last update

    def cost(self, target: float) -> Array:
        """Return the x from which each run stays at `target` or above; inf if there is none."""
        there = np.logical_and.accumulate(self.values[:, ::-1] >= target, axis=1)[:, ::-1]
        return np.asarray(np.where(there, self.x, np.inf).min(axis=1))


@dataclass(frozen=True, repr=False)
class Result(Trial):
    """One entrant at its best step size. If it failed at all of them, its numbers are NaN."""

    color: str
    scores: dict[float, float]  # by step size; infinitely bad where it failed
    trials: dict[float, Trial]  # by step size, where it did not fail
    step_size: float = math.nan
    score: float = math.nan
    error: float = math.nan  # the score's standard error
    fault: Exception | None = None

    @property
    def edge(self) -> str:
        """Is "smallest" or "largest" if a better step size may lie beyond those tried."""
        ends = {min(self.scores): "smallest", max(self.scores): "largest"}
        return ends.get(self.step_size, "") if len(ends) > 1 else ""


class Results(dict[str, Result]):
    """Each entrant's Result, by name. `ranking` lists those that have a score, best first."""

    def __init__(self, results: dict[str, Result], lowest: bool) -> None:
        super().__init__(results)
        scored = (name for name in self if not self[name].fault)
        self.ranking = sorted(scored, key=lambda name: self[name].score, reverse=not lowest)
        self.winner = self.ranking[0] if self.ranking else None

    @property
    def verdict(self) -> str:
        """Who is ahead, in words. Scores within two standard errors of each other are level."""
        if self.winner is None:
            return "No entrant succeeds"
        top = self[self.winner]
        *others, last = (
            name
            for name in self.ranking
            if abs(self[name].score - top.score) <= 2 * math.hypot(self[name].error, top.error)
        )
        return f"{', '.join(others)} and {last} are level" if others else f"{last} is ahead"


def race(
    ax: Axes,
    env: Playable,
    policy: Policy,
    estimators: Mapping[str, object],
    step_sizes: ArrayLike,
    *,
    smooth: int = 1,
    by_steps: bool = False,
    **settings: Any,
) -> Results:
    """Run `sweep`, and plot each entrant's returns at its best. The legend names any that fail."""
    against = "steps" if by_steps else "updates"
    results = sweep(env, policy, estimators, step_sizes, against=against, **settings)
    for name, result in results.items():
        if result.fault:
            verb = "diverged" if isinstance(result.fault, DivergenceError) else "failed"
            label = f"{name} (unsafe: {verb} at every step size)"
            ax.plot([], [], "x", color=result.color, label=label)
        else:
            edge = result.edge and f", the {result.edge} tried"
            label = f"{name} (step size {number(result.step_size, 3)}{edge})"
            x = result.steps.cumsum(axis=1) if by_steps else None
            curves(ax, result.returns, label, result.color, x=x, smooth=smooth)
    ax.set_xlabel(ax.get_xlabel() or ("environment steps" if by_steps else "updates"))
    ax.set_ylabel(ax.get_ylabel() or "return (median, quartiles)")
    return results


def sweep(
    env: Playable,
    policy: Policy,
    entrants: Mapping[str, object],
    step_sizes: ArrayLike,
    *,
    score: Callable[[Trial], ArrayLike] = lambda trial: trial.values.mean(axis=1),
    lowest: bool = False,
    **settings: object,
) -> Results:
    """Train each entrant at every step size. Best is the highest (or `lowest`) mean `score`.

    An entrant is an estimator, (estimator, colour), or a dict of settings of its own. Settings are
    `measure`, `every`, `against` and the arguments of `train`, with 100 runs and seed 0 by default.
    """
    if not isinstance(entrants, Mapping) or not entrants:
        raise ValueError('entrants must be a dict, such as {"name": estimator}')
    shared = dict(env=env, policy=policy, step_sizes=step_sizes, runs=100, seed=0) | settings
    entries: list[dict[str, Any]] = [shared | _own_settings(e) for e in entrants.values()]
    wanted = [own.pop("color", None) or usual_color(own.get("estimator")) for own in entries]
    results = {}
    with progress_bar(len(entries), "entrant") as bar:
        for name, own, color in zip(entrants, entries, distinct_colors(wanted), strict=True):
            results[name] = _best(_trials(**own), score, lowest, color)
            bar.update()
    faults = [result.fault for result in results.values()]
    if all(faults) and not isinstance(faults[0], DivergenceError | None):
        raise faults[0]  # what stops every entrant is most likely a fault in the call
    return Results(results, lowest)


def _own_settings(entry: object) -> dict[str, object]:
    if isinstance(entry, tuple):
        return dict(zip(("estimator", "color"), entry, strict=True))
    return dict(entry) if isinstance(entry, Mapping) else {"estimator": entry}


def _trials(step_sizes: ArrayLike, **own: Any) -> dict[float, Trial | Exception]:
    """Train all the step sizes side by side if that works, and otherwise one by one."""
    sizes = np.unique(require.numbers("step_sizes", step_sizes)).tolist()
    if not sizes or sizes[0] < 0:
        raise ValueError(f"step_sizes is {sizes}; expected at least one, and none negative")
    plain_rule = "update" in own and calling(own["update"]) == "singly"  # takes one step size
    if len(sizes) > 1 and not plain_rule:
        with suppress(Exception):
            return dict(zip(sizes, _train(sizes, **own), strict=True))
    tried: dict[float, Trial | Exception] = {}
    for size in sizes:
        try:
            (tried[size],) = _train([size], **own)
        except Exception as fault:
            tried[size] = fault
    return tried


def _train(
    sizes: list[float],
    runs: int,
    measure: Callable[[Array], ArrayLike] | str | None = None,
    every: int = 1,
    against: str = "updates",
    **own: Any,
) -> list[Trial]:
    if against not in ("updates", "episodes", "steps"):
        raise ValueError(f'against is {against!r}; expected "updates", "episodes" or "steps"')
    if measure == "exact":
        measure = partial(exact.objective, own["env"], own["policy"])
    if measure is not None:
        require.function('measure, unless "exact",', measure)
        own["record"] = batched(lambda theta, _: theta)
    step_size = np.repeat(sizes, require.count("runs", runs))
    if "update" in own:
        given = step_size[:, None] if len(sizes) > 1 else sizes[0]
        own["update"] = partial(own["update"], step_size=given)
    history = train(step_size=step_size, runs=len(step_size), **own)

    each = {"updates": 1, "episodes": own.get("batch_size", 1), "steps": history.steps}[against]
    x = np.broadcast_to(each, history.steps.shape).cumsum(axis=1)
    marks = np.s_[:, :: require.count("every", every)]
    values: ArrayLike = history.returns[marks]
    if callable(measure):  # a theta is recorded before the batch that it plays is paid for
        values, x = measure(np.asarray(history.records)[marks]), x - each
    values = require.shaped("the measure", values, {"(runs, marks)": x[marks].shape})
    arrays = values, x[marks], history.returns, history.steps, history.theta
    return list(map(Trial, *(np.split(array, len(sizes)) for array in arrays)))


def _best(
    tried: dict[float, Trial | Exception],
    score: Callable[[Trial], ArrayLike],
    lowest: bool,
    color: str,
) -> Result:
    """Choose the step size with the best score. A tie goes to the higher mean curve."""
    sign = -1 if lowest else 1
    trials = {size: trial for size, trial in tried.items() if isinstance(trial, Trial)}
    scores, errors = dict.fromkeys(tried, -sign * math.inf), {}
    for size, trial in trials.items():
        by_run = require.shaped("the score", score(trial), {"(runs,)": (len(trial.values),)})
        scores[size], errors[size] = by_run.mean(), by_run.std() / max(len(by_run) - 1, 1) ** 0.5
    if not trials and isinstance(fault := tried[min(tried)], Exception):
        nan = np.full((1, 1), np.nan)
        return Result(nan, nan, nan, nan, nan, color, scores, trials, fault=fault)
    size = max(trials, key=lambda size: (sign * scores[size], trials[size].values.mean()))
    best = trials[size]
    arrays = best.values, best.x, best.returns, best.steps, best.theta
    return Result(*arrays, color, scores, trials, size, scores[size], errors[size])
