"""Compare a loss's gradient, batch by batch, with that of PPO, RLOO, GRPO or another loss."""

import math
import re
from itertools import product
from typing import NamedTuple

import numpy as np

from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse.auditing.asking import attempts
from pgcourse.auditing.autodiff import Batch, Loss, along, scores, with_logits
from pgcourse.auditing.causes import explained, factor_causes
from pgcourse.auditing.report import Report, factors, pair, vector
from pgcourse.auditing.subject import agree
from pgcourse.auditing.wiring import miswired

WITHIN = 6e-4  # leaves room for the small number that is added to a standard deviation
METHODS = "ppo", "rloo", "grpo", "dr_grpo"
DIVIDES_LIKE = {
    "divided by total steps": "ppo",
    "divided by length": "grpo",
    "divided by T": "dr_grpo",
}
FAULTS = "no min", "pooled", "standardised", "own sample", *DIVIDES_LIKE
RATIOS = 0.3, 0.6, 0.75, 0.785, 0.815, 0.95, 1.05, 1.185, 1.215, 1.26, 1.5, 4.5, 12
# The numbers of prompts and of responses to each, and the lengths T that are tried with them.
LAYOUTS = {(1, 2): (1, 2, 3), (1, 3): (2, 4), (2, 2): (1, 3), (3, 4): (2, 5), (2, 8): (3, 12)}


class Method(NamedTuple):
    """A named method with its settings, written rightly or with one of the FAULTS."""

    name: str
    fault: str = ""
    epsilon: float = 0.2
    epsilon_high: float | None = None  # for the upper clip, if it differs
    beta: float = 0  # the weight of the k3 estimate of KL from the reference policy
    ddof: float = 1
    max_length: float = 0  # 0 for the batch's own T
    normalize: float = False

    def advantages(self, batch: Batch) -> Array:
        given, live = batch["advantages"], batch["mask"] > 0
        if self.name == "ppo":
            standardised = (given - given[live].mean()) / (given[live].std(ddof=self.ddof) + 1e-8)
            return standardised if self.normalize or self.fault == "standardised" else given
        R, groups = batch["rewards"].sum(axis=1), batch["groups"] * (self.fault != "pooled")
        n = np.bincount(groups)[groups]
        A = R - np.bincount(groups, R)[groups] / n
        if self.name == "grpo":
            A /= np.sqrt(np.bincount(groups, A**2)[groups] / (n - self.ddof)) + 1e-8
        if self.name == "rloo" and self.fault != "own sample":
            A *= n / (n - 1)
        return A[:, None]

    def ascent(self, batch: Batch, gamma: float) -> tuple[Array, Array]:
        """Return what `Loss.ascent` would, for a loss that implements this method."""
        A, mask = self.advantages(batch), batch["mask"]
        ratio = np.exp(batch["log_probs"] - batch["old_log_probs"])
        high = self.epsilon if self.epsilon_high is None else self.epsilon_high
        below, above = ratio < 1 - self.epsilon, ratio > 1 + high
        clipped = below | above if self.fault == "no min" else np.where(A > 0, above, below)
        penalty = self.beta * (1 - np.exp(batch["ref_log_probs"] - batch["log_probs"]))
        (N, T), lengths = mask.shape, mask.sum(axis=1, keepdims=True)
        steps = {"ppo": lengths.mean(), "rloo": 1, "grpo": lengths, "dr_grpo": self.max_length or T}
        divisor = N * steps[DIVIDES_LIKE.get(self.fault, self.name)]
        weights = mask * (A * ratio * ~clipped - penalty) / divisor
        return weights[..., None] * scores(batch), 0 * mask


def forms(like: str, settings: dict[str, float]) -> list[Method]:
    """Return the method, and then its other forms where the settings leave a convention open."""
    name, known = "_".join(re.findall("[a-z]+", like.lower())), Method._fields[2:]
    if name not in METHODS:
        raise ValueError(f"like is {like!r}; expected a function, or one of {', '.join(METHODS)}")
    if unknown := set(settings) - set(known):
        raise TypeError(f"{min(unknown)} is not a setting; expected {', '.join(known)}")
    if settings.get("normalize") and name != "ppo":
        raise TypeError(f"normalize is a setting of ppo; {name} makes its own advantages")
    chosen = {key: require.number(key, value, 0) for key, value in settings.items()}
    return [Method(name, "", **usual | chosen) for usual in ({}, {"ddof": 0}, {"max_length": 12})]


def compare(name: str, loss: Loss, forms: list[Method] | list[Loss], gamma: float) -> Report:
    """`forms` are the right ways to write the reference. The nearest is used."""
    batches, notes = _batches_for(forms[0], loss.names)
    report = Report(name, f"{len(batches)} batches", notes)

    def gradients(form: Method | Loss) -> list[Array]:
        """Each is (N, T, A + 1): the slopes in a step's logits, and then in its value."""
        return [np.dstack(form.ascent(batch, gamma)) for batch in batches]

    def matches(form: Method | Loss) -> bool:
        return set(_scales(found, gradients(form)).values()) == {1}

    found, failures = attempts(lambda batch: np.dstack(loss.ascent(batch, gamma)), batches)
    if not all(np.isfinite(due).all() for due in gradients(forms[0])):
        raise ValueError("like= gives a gradient of NaN or infinity on an ordinary batch")
    if failures:
        report.verdict, report.meaning = "unsafe", "It fails on an ordinary batch."
        report.evidence = [f"On the batch below, {failures[min(failures)]}."]
        report.details["Smallest batch"] = _describe(batches[min(failures)], loss.names)
        return report
    if any(map(matches, forms)):
        report.verdict, report.meaning = "same", "The gradient is the reference's on every batch."
        return report
    due = max(map(gradients, forms), key=lambda due: bool(_scales(found, due)))
    scale, wiring = _scales(found, due), miswired(loss, batches[-2], gamma)
    if isinstance(forms[0], Loss):  # what the reference does too is no fault
        for fault in miswired(forms[0], batches[-2], gamma):
            wiring.pop(fault, None)
    misses = [
        f._replace(fault=fault) for f in forms[:2] if isinstance(f, Method) for fault in FAULTS
    ]
    report.causes = explained([*wiring, *(miss.fault for miss in misses if matches(miss))])
    report.verdict = "rescaled" if scale and min(scale.values()) > 0 else "different"
    report.meaning = "The gradient is not the reference's, nor a fixed multiple of it."
    if scale:
        report.meaning = f"The gradient is c times the reference's, with c = {factors(scale)}."
        report.causes = report.causes or explained(factor_causes(scale))
    b = next(b for b in range(len(due)) if not agree(found[b], due[b], WITHIN))
    report.evidence = [_difference(found[b], due[b], batches[b]), *wiring.values()]
    report.details["Smallest batch"] = _describe(batches[b], loss.names)
    return report


def _scales(found: list[Array], due: list[Array]) -> dict[int, float]:
    """Return, for each batch size, the c for which found = c * due; or nothing, if one has none."""
    scale = {}
    for n in sorted(set(map(len, found))):
        x, y = (np.concatenate([a.ravel() for a in side if len(a) == n]) for side in (found, due))
        scale[n] = 1.0 if agree(x, y, WITHIN) else float(x @ y / (y @ y))
        if not agree(x, scale[n] * y, WITHIN):
            return {}
    return scale


def _batches_for(reference: Method | Loss, asked: list[str]) -> tuple[list[Batch], list[str]]:
    """Return the batches on which a loss that asks for these is compared, and notes on them."""
    rng, batches, notes = np.random.default_rng(0), [], list[str]()
    for (prompts, size), lengths in LAYOUTS.items():
        for steps, draw in product(lengths, range(5)):
            batches.append(batch := draw_batch(rng, prompts, size, steps, gaps=draw % 2 == 1))
            if draw == 4:  # the first prompt's responses all earn the same, at their last steps
                last = batch["mask"][:size].cumsum(axis=1).argmax(axis=1)
                batch["rewards"][:size] = 2.5 * np.eye(steps)[last]
    if isinstance(reference, Loss):
        return batches, notes
    from_rewards = reference.name != "ppo"
    if from_rewards and "advantages" in asked:
        for batch in batches:
            batch["advantages"] = np.where(batch["mask"], reference.advantages(batch), 3)
    if reference.name == "rloo" or (from_rewards and "old_log_probs" not in asked):
        batches = [batch | {"old_log_probs": batch["log_probs"]} for batch in batches]
        notes.append("Every ratio was 1, as on the first step with a fresh batch.")
    if "ref_log_probs" in asked and not reference.beta:
        notes.append("The reference has no KL penalty unless beta= gives its weight.")
    return batches, notes


def draw_batch(rng: np.random.Generator, prompts: int, size: int, steps: int, gaps: bool) -> Batch:
    """Draw `size` ragged responses to each prompt, with ratios on both sides of the clip."""
    n, shape = prompts * size, (prompts * size, steps)
    lengths = rng.permuted([steps, *rng.integers(1, steps + 1, n - 1)])[:, None]
    kept = (rng.random(shape) > 0.3 * gaps) | (np.arange(steps) == lengths - 1)
    mask = 1.0 * (kept & (np.arange(steps) < lengths))
    batch = with_logits({"actions": rng.integers(4, size=shape)}, rng.normal(1, 0.6, (*shape, 4)))
    return batch | {
        "old_log_probs": np.minimum(batch["log_probs"] - np.log(rng.choice(RATIOS, shape)), -0.01),
        "ref_log_probs": -rng.uniform(0.5, 2.5, shape),
        "values": rng.normal(1, 2, shape),
        "advantages": rng.choice([-6, -2, -0.5, 1, 1.5, 7], shape),
        "rewards": 1.25 * rng.integers(-3, 6, shape) * mask,
        "mask": mask,
        "groups": np.arange(n) // size,
    }


def _difference(found: Array, due: Array, batch: Batch) -> str:
    i, t = np.unravel_index(abs(found - due).max(axis=2).argmax(), batch["mask"].shape)
    weights = [float(along(side[..., :-1], scores(batch))[i, t]) for side in (found, due)]
    what, (ours, theirs) = "the log-probability has weight", pair(weights[0], weights[1])
    if math.isclose(*weights, rel_tol=WITHIN):
        what = "the slopes in the logits and the value are"
        ours, theirs = vector(-found[i, t]), vector(-due[i, t])
    ratio = written(np.exp(batch["log_probs"] - batch["old_log_probs"])[i, t])
    where = f"In row {i}, at step {t} (mask {batch['mask'][i, t]:g}, ratio {ratio})"
    return f"{where}, {what} {ours}, where {theirs} is due."


def _describe(batch: Batch, asked: list[str]) -> str:
    arrays = batch | {"ratios": np.exp(batch["log_probs"] - batch["old_log_probs"])}
    names = ["mask", *(name for name in ("rewards", "advantages") if name in asked), "ratios"]
    rows = [f"{name} {', '.join(map(vector, arrays[name]))}" for name in names]
    return f"Row by row: prompts {vector(batch['groups'])}; {'; '.join(rows)}."
