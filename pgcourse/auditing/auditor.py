"""Audit an estimator: choose the trials, and run them."""

import contextlib
import math
from collections.abc import Iterable, Sequence

import numpy as np

from pgcourse._support import require
from pgcourse._support.batching import Estimator
from pgcourse._support.quoting import explain, quietly
from pgcourse.auditing.evidence import is_linear, slopes
from pgcourse.auditing.findings import GradientReport
from pgcourse.auditing.probes import LONGEST, Probe, Triple, long_walk, read_probes, stock_probes
from pgcourse.auditing.report import name_of
from pgcourse.auditing.subject import EstimatorSubject, Subject, Unfit, agree, rate
from pgcourse.auditing.trials import Trial, run
from pgcourse.exact.enumeration import MOST_BATCHES

# Plans: the default batch sizes, and the most batches that a probe may have at each.
STOCK_PLAN = {2: 600, 3: 600, 8: 50, 32: 50, 64: 70}
OWN_PLAN = {2: MOST_BATCHES, 3: 50_000, 8: 1000, 32: 1000, 64: 1000}
LARGEST_BATCH, MOST_ASKED = 128, 10_000
OWN_PROBLEM = " If it is made for one problem, pass that as probes=(mdp, policy, theta)."


def audit(
    estimator: Estimator,
    batch_sizes: int | Iterable[int] | None = None,
    *,
    probes: Triple | Probe | Sequence[Triple | Probe] | None = None,
    gamma: float | None = None,
    name: str | None = None,
) -> GradientReport:
    """Compare an estimator's exact mean with the true gradient, and say what is wrong with it.

    The estimator is called on every batch that some small problems can produce. These probes are
    `stock_probes()`, unless `probes` gives (mdp, policy, theta) or a list of those. `gamma` sets
    the discount of them all: pass 1 if the estimator is undiscounted on purpose. The last verdict
    that applies is returned:

        unbiased   the mean is the gradient on every probe
        rescaled   it is c times the gradient, with one c > 0 for each batch size
        biased     it is anything else that is finite
        unsafe     some batch gives NaN or infinity at a live step, or raises an exception

    By default batches hold 2, 3, 8, 32 and 64 episodes, on the probes small enough for each, and
    batches of 1 are tried for safety alone. A ValueError says why a function has no verdict.
    """
    subject, gamma = EstimatorSubject(estimator), rate("gamma", gamma)
    sizes = [] if batch_sizes is None else _read_sizes(batch_sizes)
    if probes is None:
        chosen, advice = stock_probes(gamma), OWN_PROBLEM
        plan = dict.fromkeys(sizes, MOST_ASKED) or STOCK_PLAN
    else:
        chosen, advice = tuple(probe.at(gamma) for probe in read_probes(probes)), ""
        plan = dict.fromkeys(sizes, MOST_BATCHES) or OWN_PLAN
        _require_room(chosen, max(sizes, default=1))
    with quietly():
        trials, notes = run_plan(subject, chosen, plan, advice)
        if not (trials or sizes):  # the user's problem is too large for batches of two
            trials, notes = run_plan(subject, chosen, {1: MOST_BATCHES}, advice)
        if missing := set(sizes) - {trial.size for trial in trials}:
            raise Unfit(
                "the estimator's result depends on the order of the episodes, or on chance, and "
                f"there are too many orders at N = {min(missing)} to enumerate. Use a smaller size"
            )
        _try_shapes(subject, trials)
        trials += _odd_step(subject, trials, gamma)
        trials += [] if sizes else batches_of_one(subject, trials, notes, excuse_spread=False)
        return GradientReport(name_of(estimator, name, "estimator"), trials, notes, advice)


def _read_sizes(batch_sizes: int | Iterable[int]) -> list[int]:
    listed = batch_sizes if isinstance(batch_sizes, Iterable) else [batch_sizes]
    sizes = sorted({require.count("a size in batch_sizes", size) for size in listed})
    if not sizes:
        raise ValueError("batch_sizes is empty; expected sizes such as (2, 3)")
    if sizes[-1] > LARGEST_BATCH:
        raise ValueError(f"batch_sizes holds {sizes[-1]}; the limit is {LARGEST_BATCH}")
    return sizes


def _require_room(probes: Sequence[Probe], size: int) -> None:
    episodes = max(len(probe.episodes) for probe in probes)
    largest = sum(math.comb(episodes + n, n + 1) <= MOST_BATCHES for n in range(LARGEST_BATCH))
    if size > largest:
        raise ValueError(
            f"too much to enumerate: {episodes:,} episodes make over {MOST_BATCHES:,} batches of "
            f"{size}, the limit. The largest batch size that fits is {largest}"
        )


def run_plan(
    subject: Subject, probes: Sequence[Probe], plan: dict[int, int], advice: str
) -> tuple[list[Trial], list[str]]:
    """Run each probe at each size that it fits. Return the trials, and notes."""
    tried, notes = [], []
    for probe in probes:
        for size, most in plan.items():
            if size <= max(3, min(plan)) or not probe.strain:
                tried += run(subject, probe, size, most)
    # A subject that minds the order may reach a size only on stock probes that have no gradient.
    reached = {trial.size for trial in tried if trial.probe.steepness or trial.probe.own}
    tried = [trial for trial in tried if trial.size in reached]
    trials = [trial for trial in tried if not _excused(trial)] or tried
    _refuse_if_always_raising(trials, advice)
    if len(trials) < len(tried) and not any(trial.failures for trial in trials):
        names = dict.fromkeys(f"“{trial.probe.name}”" for trial in filter(_excused, tried))
        notes.append(f"It fails on these unusual probes, which are left out: {', '.join(names)}.")
    if any(trial.pool is not trial.probe.episodes for trial in trials):
        notes.append(
            "State numbers were wrapped round to fit the estimator's table. That is a fair test "
            "of a baseline; to test a critic, pass its own problem as probes=(mdp, policy, theta)."
        )
    return trials, notes


def _excused(trial: Trial) -> bool:
    """Say whether a trial failed only because its probe is unusual."""
    if not (trial.probe.strain and trial.failures):
        return False
    misses = [isinstance(error, LookupError | ValueError) for error in trial.errors.values()]
    return sum(misses) == len(trial.failures) or trial.probe.strain in ("rewards", "no choice")


def _refuse_if_always_raising(trials: list[Trial], advice: str) -> None:
    """An exception on some batches is a hazard. On all of a trial's, it leaves nothing to judge."""
    raising = [trial for trial in trials if trial.errors]
    if not raising or any(len(trial.errors) < len(trial.batches) for trial in raising):
        return
    n, error, where = raising[0].size, raising[0].errors[0], ""
    if not all(trial.errors for trial in trials if trial.size == n):
        if isinstance(error, ArithmeticError):  # such as a division by zero where nothing is paid
            return
        where = f"works on some probes, but on “{raising[0].probe.name}” it "
    elif "read-only" in str(error):
        advice = " The episodes' arrays are read-only. Work on a copy: episodes.rewards.copy()."
    elif n == 1 or len(raising) < len(trials):
        advice = f" If it is not meant for that size, leave {n} out of batch_sizes."
    message = f"the function {where}raises on every batch of {n}: {explain(error, '; ')}.{advice}"
    raise Unfit(message) from error


def _try_shapes(subject: EstimatorSubject, trials: list[Trial]) -> None:
    """Try N other than T, where an (N, N) result cannot pass for (N, T), and several runs."""
    trial = max(trials, key=lambda trial: (not trial.probe.strain, len(trial.batches)))
    pool, lengths = trial.pool, trial.pool.lengths
    oblong = np.full((1, max(lengths.min() + 1, 2)), lengths.argmin())
    Trial(subject, trial.probe, pool, oblong, np.ones(1))
    widest = trial.batches[lengths[trial.batches].max(axis=1) == pool.width]
    if subject.batched and not trial.failures:
        runs = pool[widest[:: len(widest) // 8 + 1]]
        apart = np.concatenate([subject.live(runs[run]) for run in range(len(runs))])
        if not agree(subject.live(runs), apart):
            raise Unfit(
                "the estimator is marked @batched, but one run's weights depend on the other runs. "
                "Its arrays are (runs, N, T), so a mean over a batch's episodes takes axis=-2"
            )


def _odd_step(subject: Subject, trials: list[Trial], gamma: float | None) -> list[Trial]:
    """If one step of the long walk is credited unlike the last, offer a choice at that step."""
    for trial in [trial for trial in trials if trial.probe.name == "long walk"][:1]:
        batch = trial.pool[np.full(trial.size, trial.pool.lengths.argmax())]
        credit = slopes(subject.weights, batch, 0, LONGEST - 1)
        gaps = abs(credit - credit[-1])[1:]
        if gaps.max() > 1e-3 * abs(credit).max() and not trial.astray:
            walk = long_walk(1 + int(gaps.argmax())).at(gamma)
            return [t for t in run(subject, walk, trial.size, MOST_ASKED) if not t.failures]
    return []


def batches_of_one(
    subject: Subject, trials: list[Trial], notes: list[str], excuse_spread: bool
) -> list[Trial]:
    """Return a trial at N = 1 that makes the subject unsafe, if there is one.

    A baseline made of the other episodes is not meant for that size, and only gets a note.
    """
    ordinary, alone = dict.fromkeys(t.probe for t in trials if not t.probe.strain), []
    with contextlib.suppress(Unfit):
        alone = [trial for probe in ordinary for trial in run(subject, probe, 1)]
    failing = [trial for trial in alone if trial.failures]
    if not failing or any(trial.failures for trial in trials):
        return []
    if all(len(trial.failures) == len(trial.batches) for trial in alone):
        richest = max(trials, key=lambda trial: (not trial.probe.strain, len(trial.pool)))
        batch = richest.pool[np.arange(-richest.size, 0) % len(richest.pool)]
        if excuse_spread or failing[0].errors or is_linear(subject.weights, batch):
            notes.append("It needs two or more episodes: on a batch of one it fails.")
            return []
    return failing[:1]
