"""Audit a PyTorch or JAX loss: against the true gradient, or against another loss."""

import contextlib
from collections.abc import Callable
from typing import cast

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse._support.quoting import quietly
from pgcourse.auditing.auditor import batches_of_one, run_plan
from pgcourse.auditing.autodiff import Batch, Loss, along, scores, with_logits
from pgcourse.auditing.causes import explained
from pgcourse.auditing.comparison import compare, draw_batch, forms
from pgcourse.auditing.findings import GradientReport
from pgcourse.auditing.probes import stock_probes
from pgcourse.auditing.report import Report, name_of
from pgcourse.auditing.subject import rate
from pgcourse.auditing.wiring import miswired
from pgcourse.episodes import Episodes
from pgcourse.estimators import returns_to_go
from pgcourse.policies.linear import SoftmaxPolicy

PLAN = {2: 150, 3: 70, 32: 40}  # batch sizes, and the most batches that a probe may have at each


def audit_loss(
    loss: Callable[..., object],
    *,
    like: str | Callable[..., object] | None = None,
    gamma: float | None = None,
    framework: str = "torch",
    name: str | None = None,
    **settings: float,
) -> Report:
    """Differentiate a loss, and judge minus its gradient as `audit` judges an estimate.

    The loss asks for what it needs by the names of its parameters: `logits` (N, T, A); `log_probs`,
    `values`, `old_log_probs`, `ref_log_probs`, `advantages`, `actions`, `rewards` and `mask`, all
    (N, T); `groups` (N,); and `gamma`. Pass gamma=1 if it is undiscounted on purpose.

    With `like`, which is "ppo", "rloo", "grpo", "dr_grpo" or another loss, the gradient is compared
    with that one's, and the verdict is "same", "rescaled", "different" or "unsafe". A named method
    takes the settings `epsilon`, `epsilon_high`, `beta`, `ddof`, `max_length` and `normalize`.
    """
    if settings and not isinstance(like, str):
        raise TypeError(f"{', '.join(settings)} is no argument, unless like= names a method")
    function, name, gamma = Loss(loss, framework), name_of(loss, name, "loss"), rate("gamma", gamma)
    with quietly():
        if isinstance(like, str):
            return compare(name, function, forms(like, settings), 1.0 if gamma is None else gamma)
        if like is not None:
            return compare(name, function, [Loss(like, framework)], 0.9 if gamma is None else gamma)
        wiring, batch = {}, draw_batch(np.random.default_rng(0), 1, 6, 3, gaps=False)
        with contextlib.suppress(Exception):  # the trials will say what it raises
            wiring = miswired(function, batch | {"old_log_probs": batch["log_probs"]}, gamma or 1.0)
        subject = LossSubject(function)
        probes = [probe for probe in stock_probes(gamma) if probe.strain in ("", "actions")]
        trials, notes = run_plan(subject, probes, PLAN, "")
        trials += batches_of_one(subject, trials, notes, excuse_spread=True)
        report = GradientReport(name, trials, notes + _overflow(function, batch), "")
    if report.verdict in ("rescaled", "biased"):
        if set(wiring) - {"mask", "not detached", "critic's loss"}:
            report.causes, report.evidence = {}, []  # off the score, a step has no one weight
        report.causes = explained(wiring) | report.causes
        report.evidence = [*wiring.values(), *report.evidence]
    return report


def _overflow(loss: Loss, batch: Batch) -> list[str]:
    """Try a policy that is all but certain of each action that it took."""
    sure = with_logits(batch, batch["logits"] + 1000 * np.eye(4)[batch["actions"]])
    with contextlib.suppress(Exception):
        if [np.isfinite(loss.ascent(b, 1.0)[0]).all() for b in (batch, sure)] == [True, False]:
            return ["With logits of 1,000 it overflows, or takes the log of 0. Use log_softmax."]
    return []


class LossSubject:
    """A loss, given the episodes of a probe. Padding looks like state 0 and action 0."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss

    def estimate(self, episodes: Episodes) -> Array:
        batch, features, critic_features = _inputs(episodes)
        ascent, critic = self.loss.ascent(batch, episodes.gamma)
        return np.tensordot(ascent, features, 3) + np.tensordot(critic, critic_features, 2)

    def weights(self, episodes: Episodes) -> Array:
        batch, _, _ = _inputs(episodes)
        ascent, _ = self.loss.ascent(batch, episodes.gamma)
        return len(episodes) * along(ascent, scores(batch)) * episodes.alive


def _inputs(episodes: Episodes) -> tuple[Batch, Array, Array]:
    """Return what a loss may ask for, and the slopes in theta of its logits and of its values."""
    states, theta = episodes.states, episodes.origin.theta
    features = cast(SoftmaxPolicy, episodes.origin.policy).features[states]
    critic_features = np.cos(states[..., None] + 2 * np.arange(len(theta)))
    values = critic_features @ theta + 2
    batch = with_logits({"actions": episodes.actions}, features @ theta)
    log_probs = np.where(episodes.alive, episodes.log_probs, batch["log_probs"])
    batch |= {
        "log_probs": log_probs,
        "old_log_probs": log_probs,
        "ref_log_probs": np.full(episodes.shape, -np.log(features.shape[2])),
        "values": values,
        "advantages": returns_to_go(episodes.rewards, episodes.gamma) - values,
        "rewards": episodes.rewards,
        "mask": episodes.alive,
        "groups": np.zeros(len(episodes)),
    }
    return batch, features, critic_features
