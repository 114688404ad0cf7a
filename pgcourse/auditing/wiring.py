"""Find where a loss's gradient flows that it should not: padding, the critic, other logits."""

import numpy as np
from scipy.special import softmax

from pgcourse._support.digits import written
from pgcourse.auditing.autodiff import Batch, Loss, along, scores, with_logits
from pgcourse.auditing.report import vector
from pgcourse.auditing.subject import agree


def miswired(loss: Loss, batch: Batch, gamma: float) -> dict[str, str]:
    """Return each fault that experiments on this ragged batch confirm, with its evidence.

    A fault that has no explanation in `CAUSES` is reported by its evidence alone.
    """
    found, live = {}, batch["mask"] > 0
    ascent, critic = loss.ascent(batch, gamma)
    noise = 1e-5 * abs(ascent).max()
    junk = {name: batch[name] + ~live / 2 for name in ("values", "advantages", "ref_log_probs")}
    if (stray := abs(ascent).max(axis=-1) * ~live).max() > noise:
        slope = vector(-ascent[np.unravel_index(stray.argmax(), live.shape)])
        found["mask"] = f"At a step whose mask is 0 the logits' gradient is {slope}; 0 is due."
    elif not agree(loss.ascent(batch | junk, gamma)[0], ascent, 1e-4):
        found["mask"] = "Changing only the junk where the mask is 0 changes the gradient."
    if abs(critic).max() > noise:
        # A critic's own loss has a slope that follows the values, and ignores the policy.
        changes = with_logits(batch, batch["logits"] / 2), batch | {"values": batch["values"] + 9}
        steady = [agree(loss.ascent(other, gamma)[1], critic) for other in changes]
        fault = "critic's loss" if steady == [True, False] else "not detached"
        slope = written(-critic.flat[abs(critic).argmax()])
        found[fault] = f"The loss has a slope of {slope} in one of the values; 0 is due."
    score, pi = scores(batch), softmax(batch["logits"], axis=-1)
    again = scores(batch | {"logits": pi})
    twice = pi * (again - (pi * again).sum(axis=-1, keepdims=True))
    # The gradient in a step's logits of log π, and of what gets mistaken for it.
    ways = {"": score, "softmax twice": twice, "raw logits": score + pi}
    nearest = {name: along(ascent, way)[..., None] * way for name, way in ways.items()}
    fault = next((name for name in ways if agree(ascent[live], nearest[name][live], 1e-4)), "other")
    if fault == "other" and _has_entropy_term(loss, batch, gamma):
        fault = "entropy"
    if any(abs(ascent.sum(axis)).max() < 10 * noise < abs(ascent.sum(2)).max() for axis in (0, 1)):
        fault, found = "wrong axis", {}
    if fault:
        off = nearest[""] - ascent
        i, t = np.unravel_index((abs(off).max(axis=-1) * live).argmax(), live.shape)
        found[fault] = (
            f"At one step the logits' gradient is {vector(-ascent[i, t])}. A multiple of the score "
            f"is due, and it is off the nearest by {vector(off[i, t])}."
        )
    return found


def _has_entropy_term(loss: Loss, batch: Batch, gamma: float) -> bool:
    """Say whether, with nothing to earn, the gradient is a multiple of the entropy's."""
    unpaid = batch | {name: 0 * batch[name] for name in ("rewards", "advantages", "values")}
    rest, pi = loss.ascent(unpaid, gamma)[0], softmax(batch["logits"], axis=-1)
    entropy = pi * (np.log(pi) - (pi * np.log(pi)).sum(axis=-1, keepdims=True))
    is_there = bool(abs(rest).max() > 0)  # and not NaN, as from the spread of equal rewards
    return is_there and agree(rest, along(rest, entropy)[..., None] * entropy, 1e-4)
