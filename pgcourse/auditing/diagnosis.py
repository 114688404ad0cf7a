"""Confirm the causes of a wrong mean: undo some factors, and what is left must be known exactly.

Weights are compared on random rewards, in two views. The first is all that the rewards add to them,
which leaves out any baseline that ignores the rewards. The second is what one episode's rewards add
to its own weights, which also leaves out any baseline that is made from the other episodes.
"""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse.auditing.causes import factor_causes, simplest
from pgcourse.auditing.evidence import dependences, slopes
from pgcourse.auditing.subject import altered
from pgcourse.auditing.trials import Trial
from pgcourse.episodes import Episodes
from pgcourse.estimators import episode_returns, returns_to_go

Rates = tuple[float, float]  # a λ and a γ, as measured on the subject
BATCHES, MOST_STEPS = 12, 1000  # that are compared, for each probe and size
WITHIN = 2e-4  # leaves room for the small number that is added to a standard deviation
FACTORS = {"constant factor", "batch size factor", "some factor"}
TERMS = {"actions": "action", "log_probs": "log-probability", "states": "bootstrapping"}
EPISODES, STEPS, BOTH = (-2,), (-1,), (-2, -1)


def confirmed_causes(trials: list[Trial], scale: dict[int, float]) -> list[str]:
    """Return the faults that every simplest account of the weights has."""
    ordinary = {t.probe: t for t in reversed(trials) if not t.probe.strain}  # at the least size
    richest = sorted(ordinary.values(), key=lambda t: t.pool.lengths.sum())[-3:]
    accounts = list(_accounts(richest, [n for n in scale if scale[n] != 1][:2]))
    terms = {TERMS[name] for trial in richest for name in dependences(trial) if name in TERMS}
    if "bootstrapping" in terms:  # a critic stands in for later rewards, and may do so exactly
        accounts = [[f for f in each if f not in ("fades", "never sums")] for each in accounts]
    # If the rewards' part of the weights cannot explain the mean, what else they see is to blame.
    blamed = list(terms) if len(terms) == 1 else []
    if not any(map(math.isnan, scale.values())):
        return (blamed if [] in accounts else simplest(accounts)) or factor_causes(scale)
    if any(set(account) <= FACTORS | {"own sample"} for account in accounts):
        return blamed
    return [fault for fault in simplest(accounts) if fault not in FACTORS]


def _accounts(trials: list[Trial], sizes: list[int]) -> Iterator[list[str]]:
    """Yield the faults of each way in which the weights, undone, are a multiple of known ones."""
    rates, multiples = _rates(trials), {}
    for size in sizes:
        ours, theirs = [], []
        for trial in trials:
            runs = _random_runs(trial, size)
            batches = (runs[run] for run in range(len(runs)))
            weights = runs.pad(np.concatenate([b.live(trial.subject.weights(b)) for b in batches]))
            undone, factors = zip(*_undoings(runs), strict=True)
            faults, has_mean, known = zip(*_known_weights(runs, rates), strict=True)
            ours.append(np.stack([_views(runs, weights * factor) for factor in factors], axis=1))
            theirs.append(np.stack([_views(runs, each) for each in known], axis=1))
        multiples[size] = _multiples(np.dstack(ours), np.dstack(theirs))
    whole, own = np.isfinite(np.sum(list(multiples.values()), axis=0))
    own &= ~np.array(has_mean) & ~whole.any()  # a fallback, in which a mean looks like a factor
    for view, u, k in np.argwhere([whole, own]):
        factor = factor_causes({size: c[view, u, k] for size, c in multiples.items()})
        yield [*factor, *filter(None, [*undone[u], *faults[k]])]


def _random_runs(trial: Trial, size: int) -> Episodes:
    """Return some batches three times: with random rewards, with one episode's 0, and all 0."""
    rng = np.random.default_rng(size)
    runs = trial.pool[np.tile(rng.integers(len(trial.pool), size=(BATCHES, size)), (3, 1))]
    rewards = rng.normal(1, 4, (BATCHES, size, runs.width))
    others = np.arange(BATCHES)[:, None] % size != np.arange(size)
    return altered(runs, rewards=np.vstack([rewards, rewards * others[..., None], 0 * rewards]))


def _views(runs: Episodes, weights: Array) -> Array:
    paid, others_paid, unpaid = runs.live(weights).reshape(3, -1)[:, :MOST_STEPS]
    own = runs.column("rewards").reshape(3, -1)[1, :MOST_STEPS] == 0
    return np.array([paid - unpaid, own * (paid - others_paid)])


def _multiples(these: Array, those: Array) -> Array:
    """In each view, return the c that takes each row of `those` to each of `these`, or NaN."""
    products, squares = these @ those.swapaxes(1, 2), (those**2).sum(axis=2)[:, None]
    explained = products**2 / squares / (these**2).sum(axis=2, keepdims=True)
    return np.where((explained > 1 - WITHIN**2) & (squares > 1e-12), products / squares, np.nan)


def _rates(trials: list[Trial]) -> Rates:
    """Measure how the second reward counts beside the first: as a λ, and as a γ of its own."""
    trial = max(trials, key=lambda t: (t.pool.width > 1, t.pool.gamma))
    batch, gamma = trial.pool[np.full(trial.size, trial.pool.lengths.argmax())], trial.pool.gamma
    first, second = (slopes(trial.subject.weights, batch, 0, k)[0] for k in (0, 1 % batch.width))
    ratio = float(np.clip(np.nan_to_num(second / first), 0, 1))
    varied = len({t.pool.gamma for t in trials}) > 1  # or the two look the same
    return min(ratio / max(gamma, 1e-9), 1), ratio if varied else 1


def _known_weights(e: Episodes, rates: Rates) -> Iterator[tuple[list[str], bool, Array]]:
    """Yield faults, whether they involve a mean, and the weights that have them, (runs, N, T)."""
    for fault, outer, credit in _credits(e, *rates):
        credit = np.where(e.alive, credit, 0)
        yield [fault], False, outer * credit
        if fault in ("", "discount ignored"):
            yield [fault, "broadcast"], True, e.alive * credit[..., :1].mean(-2, keepdims=True)
            for other, baseline in _baselines(e, credit):
                yield [fault, *other.split(", ")], True, outer * (credit - baseline)


def _credits(e: Episodes, fade: float, fixed: float) -> Iterator[tuple[str, Array | int, Array]]:
    """Yield ways to credit each step with rewards, as an outer discount and what it multiplies."""
    r, gamma, outer, t = e.rewards, e.gamma, e.discounts, np.arange(e.width)
    G, last = returns_to_go(r, gamma), e.lengths[..., None] - 1
    longest = last.max(axis=-2, keepdims=True)
    yield "", outer, G
    yield "", 1, outer * G
    yield "", 1, episode_returns(e)
    yield "never sums", outer, r
    yield "sums the past", 1, (outer * r).cumsum(axis=-1)
    yield "sums the past", outer, returns_to_go(r[..., ::-1], gamma)[..., ::-1]
    for end in last, longest:
        yield "reversed", outer, np.take_along_axis(G, (end - t) % e.width, axis=-1)
        yield "last reward dropped", outer, returns_to_go(r * (t < end), gamma)
    yield "one step late", outer, G - r
    yield "one step late", outer, (G - r) / gamma
    yield "integers", outer, np.trunc(G)
    yield "discount ignored", outer, returns_to_go(r, 1)
    yield "discount ignored", 1, returns_to_go(r, 1)
    yield "discount ignored", 1, r.sum(axis=-1, keepdims=True)
    if 1e-3 < fixed < 1 - 1e-5:
        yield "fixed gamma", outer, returns_to_go(r, fixed)
        yield "fixed gamma", fixed**t, returns_to_go(r, fixed)
    if 1e-3 < fade < 1 - 1e-5:
        yield "fades", outer, returns_to_go(r, gamma * fade)
    end_to_end = [returns_to_go(run[alive], gamma) for run, alive in zip(r, e.alive, strict=True)]
    yield "leak", outer, e.pad(np.concatenate(end_to_end))


def _baselines(e: Episodes, x: Array) -> Iterator[tuple[str, Array]]:
    """Yield the means of a credit `x` that people subtract from it."""
    n, padded = e.shape[-2], _padded(e)
    for y in x, x[..., :1]:  # at each step, or of the whole return
        yield "", (y.sum(axis=-2, keepdims=True) - y) / max(n - 1, 1)
        yield "own sample", y.mean(axis=-2, keepdims=True)
    yield "own sample, uneven shares", _mean(x, e.alive, EPISODES)
    yield "own steps", _mean(x, e.alive, BOTH)
    yield "padding", _mean(x, padded, BOTH)
    yield "centred within episode", _mean(x, e.alive, STEPS)
    yield "centred within episode", _mean(x, padded, STEPS)
    yield "same-batch b*", _mean(x[..., :1], (e.scores.sum(-2) ** 2).sum(-1)[..., None], EPISODES)
    place = e.states + (e.states.max() + 1) * np.arange(len(e))[:, None, None]
    total, count = (np.bincount(place.ravel(), y.ravel())[place] for y in (x, e.alive))
    yield "own sample, uneven shares", total / np.maximum(count, 1)  # over a state's visits
    yield "own steps", (total - x) / np.maximum(count - 1, 1)  # over the other visits


def _undoings(e: Episodes) -> Iterator[tuple[list[str], Array]]:
    """Yield each set of faulty factors, at most one of a kind, and the factor that undoes them."""
    lengths = e.lengths[..., None]
    divisors = [
        ("divided by length", lengths),
        ("divided by total steps", lengths.mean(axis=-2, keepdims=True)),
        ("divided by T", lengths.max(axis=-2, keepdims=True)),
    ]
    outer = [("discount missing", e.discounts), ("discount twice", 1 / e.discounts)]
    kinds = divisors, outer, [("probability", np.exp(-e.log_probs))], _spreads(e)
    for parts in product(*([("", np.ones(1)), *kind] for kind in kinds)):
        yield [fault for fault, _ in parts], math.prod((f for _, f in parts), start=np.ones(1))


def _spreads(e: Episodes) -> Iterator[tuple[str, Array]]:
    for returns in episode_returns(e), e.rewards.sum(axis=-1, keepdims=True):
        yield "batch std", returns.std(axis=-2, keepdims=True)
    G = returns_to_go(e.rewards, e.gamma)
    for x, counted, ddof in product((G, e.discounts * G), (e.alive, _padded(e)), (0, 1)):
        for fault, axes in ("batch std", BOTH), ("episode std", STEPS):
            count = counted.sum(axes, keepdims=True)
            variance = _mean((x - _mean(x, counted, axes)) ** 2, counted, axes)
            yield fault, np.sqrt(variance * count / np.maximum(count - ddof, 1))


def _padded(e: Episodes) -> Array:
    """Mark the steps, live or not, that each run's arrays would have if it stood alone."""
    return np.broadcast_to(np.arange(e.width) < e.lengths.max(axis=-1)[..., None, None], e.shape)


def _mean(x: Array, weights: Array, axes: tuple[int, ...]) -> Array:
    total = np.maximum(weights.sum(axes, keepdims=True), 1e-300)
    return (weights * x).sum(axes, keepdims=True) / total
