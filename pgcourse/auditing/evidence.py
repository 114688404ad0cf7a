"""Experiments on one batch: change one thing, and report what follows beside what is due."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse.auditing.report import pair, vector
from pgcourse.auditing.subject import Weigh, agree, altered
from pgcourse.auditing.trials import Trial
from pgcourse.episodes import Episodes
from pgcourse.estimators import episode_returns

MOST_LINES = 3
NOT_LINEAR = " The weights are not linear in the rewards, so this holds for one nudge only."


def slopes(weigh: Weigh, batch: Episodes, i: int, k: int) -> Array:
    """Return how far each weight of episode i rises, for each unit added to its reward k."""
    nudge, rewards = (abs(batch.rewards).max() or 1) / 4, batch.rewards.copy()
    rewards[i, k] += nudge
    return (weigh(altered(batch, rewards=rewards)) - weigh(batch))[i] / nudge


def is_linear(weigh: Weigh, batch: Episodes) -> bool:
    """Say whether scaling every reward scales the part of the weights that rewards decide."""
    none, once, scaled = (weigh(altered(batch, rewards=k * batch.rewards)) for k in (0, 1, 1.7))
    return agree(scaled - none, 1.7 * (once - none), 1e-3)


def wrong_credit(trial: Trial) -> list[str]:
    """Show rewards that enter a weight by the wrong amount, in the first batch that has any.

    Reward k must enter the weight of each step t <= k by gamma^k. No harmless baseline alters that.
    """
    weigh = trial.subject.weights
    for batch, i in _episodes(trial):
        steps, lines = range(batch.lengths[i]), []
        for k in steps:
            found, due = slopes(weigh, batch, i, k)[: k + 1], batch.discounts[k]
            for t in np.flatnonzero(abs(found - due) > 1e-3 * due + 1e-5):
                text = "reward {} enters step {}'s weight times {}, where {} is due"
                lines.append(text.format(k, t, *pair(round(found[t], 6), due)))
        if lines:
            more = f"; and {len(lines) - MOST_LINES} more" * (len(lines) > MOST_LINES)
            where = f"In a batch with {describe(batch)}, take the episode with rewards "
            shown = "; ".join(lines[:MOST_LINES])
            caveat = "" if is_linear(weigh, batch) else NOT_LINEAR
            return [f"{where}{vector(batch.rewards[i, steps])}: {shown}{more}.{caveat}"]
    return []


def dependences(trial: Trial) -> dict[str, str]:
    """Show what else moves a step's weight, of the things that follow from its action."""
    found: dict[str, str] = {}
    weigh, pool, actions = trial.subject.weights, trial.pool, trial.probe.mdp.n_actions
    for batch, i in _episodes(trial, most=2):
        others = {
            "actions": ("the action", 0, (batch.actions + 1) % actions),
            "log_probs": ("the log-probability", 0, batch.log_probs - 1),
            "scores": ("the score", 0, 2 * batch.scores),
            "states": ("the state", 1, (batch.states + 1) % (pool.states.max() + 1)),
        }
        before = weigh(batch)[i]
        for name, (what, ahead, other) in others.items():
            for k in range(ahead, batch.lengths[i]):
                array = getattr(batch, name).copy()
                array[i, k] = other[i, k]
                change = (weigh(altered(batch, **{name: array}))[i] - before)[: k + 1 - ahead]
                t = abs(change).argmax()
                if name not in found and abs(change[t]) > 1e-5 * abs(before).max() + 1e-9:
                    found[name] = (
                        f"Changing only {what} at step {k} moves step {t}'s weight by "
                        f"{written(change[t])}, where no change is due."
                    )
    return found


def wrong_contrast(trial: Trial) -> list[str]:
    """Show two episodes whose first weights differ by more or less than their returns do."""
    pool, returns = trial.pool, episode_returns(trial.pool)[:, 0]
    for b in trial.sample(6):
        own, *others = trial.batches[b]
        alike = np.flatnonzero(pool.states[:, 0] == pool.states[own, 0])[:12]
        gaps = np.array([trial.subject.weights(pool[[e, *others]])[0, 0] for e in (own, *alike)])
        gaps, due = gaps[1:] - gaps[0], returns[alike] - returns[own]
        worst = abs(gaps - due).argmax()
        if abs(gaps - due)[worst] > 1e-5 * abs(due).max() + 1e-9:
            found, expected = pair(gaps[worst], due[worst])
            one, other = (vector(pool.rewards[e, pool.alive[e]]) for e in (own, alike[worst]))
            return [
                f"Put an episode with rewards {other} in place of one with {one}. Step 0's weight "
                f"changes by {found}; the change in the return, {expected}, is due."
            ]
    return []


def unsquared_scores(trial: Trial) -> bool:
    """Say whether the baseline is the other episodes' b*, but with ‖g‖ in place of ‖g‖²."""
    batch = trial.pool[np.arange(-3, 0) % len(trial.pool)]
    R, say = episode_returns(batch)[:, 0], np.linalg.norm(batch.scores.sum(axis=1), axis=1)
    baselines = [(s @ R - s * R) / (s.sum() - s) for s in (say**0, say, say**2)]
    weights = trial.subject.weights(batch)[:, 0]
    return [agree(weights, R - b) for b in baselines] == [False, True, False]


def hazard(trials: list[Trial], trial: Trial) -> list[str]:
    """Name what makes a trial's first failing batch fail, if changing just that cures it."""
    numbers = trial.batches[trial.failures[0]]
    batch = trial.pool[numbers]

    def works(episodes: Episodes) -> bool:
        whole = np.arange(len(episodes))[None]
        return not Trial(trial.subject, trial.probe, episodes, whole, np.ones(1)).failures

    if len(batch) == 1 and works(trial.pool[[numbers[0], numbers[0] - 1]]):
        return ["batch of one"]
    apart = altered(batch, rewards=batch.rewards + np.arange(len(batch))[:, None] / 8)
    raised = altered(batch, rewards=abs(batch.rewards) + 1)
    if np.ptp(episode_returns(batch)) == 0 and works(apart) and not works(raised):
        return ["equal returns"]
    brief = [set(np.flatnonzero((t.pool.lengths[t.batches] == 1).any(axis=1))) for t in trials]
    always = all(each <= set(t.failures) for each, t in zip(brief, trials, strict=True))
    only = any(len(t.failures) < len(t.batches) for t in trials)
    return ["one step"] if 1 in batch.lengths and always and only else []


def describe(batch: Episodes) -> str:
    """Write out a batch's rewards, with a count for those that many episodes have."""
    rows = zip(batch.rewards, batch.alive, strict=True)
    counts = Counter(vector(row[alive]) for row, alive in rows)
    return "rewards " + ", ".join(f"{row} × {n}" if n > 1 else row for row, n in counts.items())


def _episodes(trial: Trial, most: int = 8) -> Iterator[tuple[Episodes, int]]:
    """Yield batches of a trial, the longest first, and the place of each distinct episode."""
    widths, mixed = trial.pool.lengths[trial.batches].max(axis=1), np.ptp(trial.batches, axis=1) > 0
    longest = np.lexsort([trial.chances.round(12), mixed, widths])[-1]
    for b in [longest, *trial.sample(most)][:most]:
        batch = trial.pool[trial.batches[b]]
        _, places = np.unique(trial.batches[b], return_index=True)
        yield from ((batch, i) for i in sorted(places, key=lambda i: -batch.lengths[i]))
