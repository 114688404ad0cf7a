"""Try a subject on every batch of one size that a probe can produce, and measure its mean."""

import contextlib
import math
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import gammaln

from pgcourse._support.arrays import Array
from pgcourse._support.progress import progress_bar
from pgcourse.auditing.probes import Probe
from pgcourse.auditing.subject import Subject, Unfit, altered
from pgcourse.episodes import Episodes
from pgcourse.exact.enumeration import ordered_batches

SINGLE = float(np.finfo(np.float32).eps)
RELATIVE = 5e-6  # a discount in single precision errs by this much at its 120th power


class Trial:
    """What a subject did on one probe. `batches` is (B, N), and numbers the episodes of `pool`."""

    def __init__(
        self, subject: Subject, probe: Probe, pool: Episodes, batches: Array, chances: Array
    ) -> None:
        self.subject, self.probe, self.pool = subject, probe, pool
        self.batches, self.chances, self.size = batches, chances, batches.shape[1]
        self.errors: dict[int, Exception] = {}
        self.estimates = np.full((len(batches), probe.policy.size), np.nan)
        with progress_bar(len(batches), "batch") as bar:
            for b, batch in enumerate(batches):
                try:
                    self.estimates[b] = subject.estimate(pool[batch])
                except Unfit:
                    raise
                except Exception as error:
                    self.errors[b] = error
                bar.update()
        self.failures = np.flatnonzero(~np.isfinite(self.estimates).all(axis=1)).tolist()
        self.mean: Array = chances @ self.estimates
        self.variance = float((chances @ (self.estimates - self.mean) ** 2).sum())

    def sample(self, count: int) -> Array:
        """Return the likeliest batches that did not fail, and as many spread over the rest."""
        by_chance = np.argsort(-self.chances, kind="stable")
        by_chance = by_chance[~np.isin(by_chance, self.failures)]
        return np.append(by_chance[:count], by_chance[:: -(len(by_chance) // count + 1)])

    def repeats(self, order: Array | slice, count: int) -> bool:
        """Say whether batches give the same estimates again, with their episodes in this order."""
        some = self.sample(count)
        again = Trial(self.subject, self.probe, self.pool, self.batches[some][:, order], 0 * some)
        gap = abs(again.estimates - self.estimates[some]).max(initial=0)
        return bool(gap <= 1e-6 * self.probe.magnitude or gap <= self.rounding)

    @cached_property
    def rounding(self) -> float:
        """How far rounding inside the subject could have moved the mean, found by experiment."""
        longest, noise = self.pool.lengths[self.batches].sum(axis=1).argmax(), 0.0
        for b in {longest, *self.sample(1)[:1]}:
            with contextlib.suppress(Exception):
                noise = max(noise, _noise(self.subject, self.pool[self.batches[b]]))
        return self.probe.pull(noise)

    def fits(self, c: float = 1, doubt: float = 0) -> bool:
        """Say whether the mean is c times the gradient, for a c known to within `doubt`."""
        gap = math.dist(self.mean, c * self.probe.gradient) - doubt * self.probe.steepness
        gap -= abs(c) * RELATIVE * self.probe.magnitude
        return gap <= 0 or gap <= self.rounding  # rounding is measured only when it could matter

    @cached_property
    def scale(self) -> float:
        """The c that brings c times the gradient nearest to the mean."""
        if not self.probe.steepness:
            return 1.0
        along = self.mean @ self.probe.gradient / self.probe.steepness
        return float(along / self.probe.steepness) if abs(along) > self.rounding else 0.0

    @cached_property
    def astray(self) -> bool:
        """Whether this trial alone proves bias: no positive multiple of the gradient fits it."""
        return not self.fits() and not (self.scale > 0 and self.fits(self.scale))

    @property
    def angle(self) -> float:
        """The degrees between the mean and the gradient, or NaN if either is zero."""
        length = math.hypot(*self.mean)
        if self.failures or not self.probe.steepness or (self.astray and length <= self.rounding):
            return math.nan
        u, v = self.mean / length, self.probe.gradient / self.probe.steepness
        angle = 2 * math.atan2(math.dist(u, v), math.dist(u, -v))
        return round(math.degrees(angle), 9) if self.astray else 0.0


def _noise(subject: Subject, batch: Episodes) -> float:
    """Move the rewards in even steps. What is left of the weights' high differences is rounding."""
    unit = max(1, abs(batch.rewards).max())
    step = unit / 300 * np.random.default_rng(0).uniform(0.5, 1, batch.shape)
    moved = (altered(batch, rewards=batch.rewards + k * step) for k in range(1, 9))
    weights = np.array([subject.weights(each) for each in moved])
    size, measured = abs(weights).max(), abs(np.diff(weights, 4, axis=0)).max()
    # A jump, as from a sign or a rank, also leaves differences, but far larger than rounding's.
    plausible = 4 * SINGLE * max(size, 100 * unit)
    # A critic in single precision has errors that no reward disturbs.
    unmoved = 2 * SINGLE * min(size, 100) + 1e-13 * size
    return float(min(measured, plausible) + unmoved)


def run(subject: Subject, probe: Probe, size: int, most: float = math.inf) -> list[Trial]:
    """Return one trial of at most `most` batches, or none if there is no such trial.

    Most subjects ignore the order of a batch. For them it is enough to try each count of each
    episode once, and that reaches the batch sizes that people use.
    """
    ordered, counted = len(probe.chances) ** size, math.comb(len(probe.chances) + size - 1, size)
    if counted <= most and (size > 3 or ordered > max(counted, min(most, 10_000))):
        trial = _fitted(subject, probe, *_counted_batches(probe.chances, size))
        orders = np.roll(range(size), 1), np.s_[::-1], np.random.default_rng(1).permutation(size)
        if all(trial.repeats(order, 4) for order in orders):
            return [trial]
    if ordered > most:
        return []
    trial = _fitted(subject, probe, *ordered_batches(probe.chances, size))
    if not trial.repeats(np.s_[:], 2):
        raise Unfit(
            "the function gave different results for the same batch, so it uses randomness or "
            "remembers earlier calls, and no list of batches gives its mean. Freeze its baseline "
            "or its random numbers, and audit that"
        )
    return [trial]


def _counted_batches(probabilities: Array, size: int) -> tuple[Array, Array]:
    """Return one batch, shuffled, for each way to count out N episodes, and its chance."""
    batches = np.array(list(combinations_with_replacement(range(len(probabilities)), size)))
    orders = [gammaln(size + 1) - gammaln(np.bincount(batch) + 1).sum() for batch in batches]
    chances = np.exp(orders + np.log(probabilities)[batches].sum(axis=1))
    return np.random.default_rng(0).permuted(batches, axis=1), chances / chances.sum()


def _fitted(subject: Subject, probe: Probe, batches: Array, chances: Array) -> Trial:
    """If the subject's table of states is too short for a stock probe, number the states to fit.

    A function of the wrapped number is still a function of the state, so a baseline stays one.
    """
    pool = probe.episodes
    trial = Trial(subject, probe, pool, batches, chances)
    misses = [b for b, error in trial.errors.items() if isinstance(error, LookupError)]
    if misses and not probe.own:
        for n in sorted({probe.mdp.n_states, 3, 2, 1}, reverse=True):
            wrapped = altered(pool, states=pool.states % n, final_states=pool.final_states % n)
            wrapped.origin = pool.origin._replace(problem=None)
            if not Trial(subject, probe, wrapped, batches[misses[-1:]], np.ones(1)).errors:
                return Trial(subject, probe, wrapped, batches, chances)
    return trial
