"""Find where a loss's gradient flows that it should not: padding, the critic, other logits."""

from collections.abc import Collection

import numpy as np
from scipy.special import log_softmax, softmax

from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse.auditing.autodiff import Batch, Loss, scores, with_logits
from pgcourse.auditing.report import vector
from pgcourse.auditing.subject import agree

ASTRAY = "off the score"  # evidence that has no cause to go with it


def directions(batch: Batch) -> dict[str, Array]:
    """Return the gradient in a step's logits of log π, "", and of what gets mistaken for it."""
    pi = softmax(batch["logits"], axis=-1)
    again, taken = scores(batch | {"logits": pi}), scores(batch) + pi
    twice = pi * (again - (pi * again).sum(axis=-1, keepdims=True))
    return {"": scores(batch), "softmax twice": twice, "raw logits": taken}


def along(ascent: Array, direction: Array) -> Array:
    """Return the multiple of each step's direction that is nearest to its gradient."""
    return (ascent * direction).sum(axis=-1) / (direction**2).sum(axis=-1)


def coefficients(loss: Loss, batch: Batch, gamma: float, faults: Collection[str]) -> Array:
    """Return the weight that the loss gives each live step's log π, or what it takes for that."""
    ways = directions(batch)
    way = ways[min(set(faults) & set(ways), default="")]
    return along(loss.ascent(batch, gamma)[0], way) * batch["mask"]


def miswired(loss: Loss, batch: Batch, gamma: float) -> dict[str, str]:
    """Return each fault that experiments on this ragged batch confirm, with its evidence."""
    found, live = {}, batch["mask"] > 0
    ascent, critic = loss.ascent(batch, gamma)
    noise = 1e-5 * abs(ascent).max()
    junk = {name: batch[name] + ~live / 2 for name in ("values", "advantages", "ref_log_probs")}
    if (stray := abs(ascent).max(axis=-1) * ~live).max() > noise:
        i, t = np.unravel_index(stray.argmax(), live.shape)
        slope = vector(-ascent[i, t])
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

    def follows(gradient: Array, direction: Array) -> bool:
        nearest = along(gradient, direction)[..., None] * direction
        return agree(gradient[live], nearest[live], 1e-4)

    if follows(ascent, scores(batch)):
        return found
    unpaid = batch | {name: 0 * batch[name] for name in ("rewards", "advantages", "values")}
    rest, log_pi = loss.ascent(unpaid, gamma)[0], log_softmax(batch["logits"], axis=-1)
    entropy = np.exp(log_pi) * (log_pi - (np.exp(log_pi) * log_pi).sum(axis=-1, keepdims=True))
    faults = [name for name, way in directions(batch).items() if follows(ascent - rest, way)][:1]
    if abs(rest[live]).max() > noise and follows(rest, entropy):
        faults.append("entropy")
    if any(abs(ascent.sum(axis)).max() < 10 * noise < abs(ascent.sum(2)).max() for axis in (0, 1)):
        faults, found = ["wrong axis"], {}
    i, t = np.unravel_index((abs(ascent).max(axis=-1) * live).argmax(), live.shape)
    evidence = (
        f"At one step the logits' gradient is {vector(-ascent[i, t])}; a multiple of the score, "
        f"{vector(scores(batch)[i, t])}, is due."
    )
    return found | dict.fromkeys([*filter(None, faults), ASTRAY], evidence)
