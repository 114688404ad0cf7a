"""Compare a loss's gradient with a reference's, batch by batch."""

import math
from itertools import product

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse.auditing.asking import attempts
from pgcourse.auditing.autodiff import Batch, Loss, scores
from pgcourse.auditing.causes import explained
from pgcourse.auditing.diagnosis import factor_causes, factor_cost
from pgcourse.auditing.methods import CHOICES, METHODS, Method, batches_for
from pgcourse.auditing.report import Report, factors, pair, vector
from pgcourse.auditing.subject import agree
from pgcourse.auditing.wiring import along, coefficients, miswired

WITHIN = 6e-4  # leaves room for the small number that is added to a standard deviation


def compare(name: str, loss: Loss, forms: list[Method] | list[Loss], gamma: float) -> Report:
    """`forms` are the right ways to write the reference. The nearest is used."""
    batches, notes = batches_for(forms[0], loss.names)

    def gradient(function: Loss | Method, batch: Batch) -> Array:
        """Return (N, T, A + 1): the slopes in a step's logits, and then in its value."""
        if isinstance(function, Loss):
            return np.dstack(function.ascent(batch, gamma))
        return np.dstack([function.weights(batch)[..., None] * scores(batch), 0 * batch["mask"]])

    found, failures = attempts(lambda batch: gradient(loss, batch), batches)
    dues = {form: [gradient(form, batch) for batch in batches] for form in forms}
    if not all(np.isfinite(due).all() for due in dues[forms[0]]):
        raise ValueError("like= gives a gradient of NaN or infinity on an ordinary batch")
    verdict, meaning = "same", "The gradient is the reference's on every batch."
    causes, evidence, shown = dict[str, str](), [], None
    if failures:
        verdict, meaning = "unsafe", "It fails on an ordinary batch."
        shown, evidence = min(failures), [f"On the batch below, {failures[min(failures)]}."]
    elif not any(set(_scales(found, due).values()) == {1} for due in dues.values()):
        form = min(dues, key=lambda form: _no_multiple(_scales(found, dues[form])))
        scale, due = _scales(found, dues[form]), dues[form]
        verdict = "rescaled" if all(c > 0 for c in scale.values()) else "different"
        meaning = "The gradient is not the reference's, nor a fixed multiple of it."
        causes, evidence = _diagnose(loss, form, batches, gamma)
        if not _no_multiple(scale):
            meaning = f"The gradient is c times the reference's, with c = {factors(scale)}."
            causes = causes or explained(factor_causes(scale))
        shown = next(b for b in range(len(due)) if not agree(found[b], due[b], WITHIN))
        evidence.insert(0, _difference(found[shown], due[shown], batches[shown]))
    return Report(
        name=name,
        verdict=verdict,
        meaning=meaning,
        causes=causes,
        evidence=evidence,
        details={} if shown is None else {"Smallest batch": _describe(batches[shown], loss.names)},
        notes=notes,
        basis=f"Evidence from {len(batches)} batches, not a theorem.",
    )


def _scales(found: list[Array], due: list[Array]) -> dict[int, float]:
    """Return, for each batch size, the c for which found = c * due, or NaN if there is none."""
    scale = {}
    for n in sorted(set(map(len, found))):
        x, y = (np.concatenate([a.ravel() for a in side if len(a) == n]) for side in (found, due))
        c = 1.0 if agree(x, y, WITHIN) else float(x @ y / (y @ y))
        scale[n] = c if agree(x, c * y, WITHIN) else math.nan
    return scale


def _no_multiple(scale: dict[int, float]) -> bool:
    return any(map(math.isnan, scale.values()))


def _diagnose(
    loss: Loss, reference: Loss | Method, batches: list[Batch], gamma: float
) -> tuple[dict[str, str], list[str]]:
    """Name the choices in which the loss departs from the reference, where both are known."""
    wiring = miswired(loss, batches[-2], gamma)
    weights = [coefficients(loss, batch, gamma, wiring) for batch in batches]
    if isinstance(reference, Loss):
        shared = miswired(reference, batches[-2], gamma)
        wiring = {fault: text for fault, text in wiring.items() if fault not in shared}
        due = [coefficients(reference, batch, gamma, shared) for batch in batches]
        known = _nearest(due, batches, METHODS["ppo"]).items()
        reference = next((m for m, factor in known if "sign flipped" not in factor), reference)
    causes = explained(wiring)
    if isinstance(reference, Method) and (matches := _nearest(weights, batches, reference)):
        if all("sign flipped" in factor for factor in matches.values()):
            causes |= explained(["sign flipped"])
        for choice in CHOICES:
            its, *others = {getattr(method, choice) for method in matches}
            if not others and its != (right := getattr(reference, choice)):
                causes[choice] = f"Its {choice} is {its}. It should be {right}."
    return causes, list(dict.fromkeys(wiring.values()))


def _nearest(weights: list[Array], batches: list[Batch], near: Method) -> dict[Method, list[str]]:
    """Return the methods most like `near` of which the weights are a multiple, and what kind."""
    matches, costs = {}, {}
    for choices in product(*CHOICES.values(), (0, 1)):
        changed: dict = dict(zip([*CHOICES, "ddof"], choices, strict=True))
        method = near._replace(**changed)
        if _no_multiple(_scales([weights[-2]], [method.weights(batches[-2])])):
            continue  # one large batch rules out nearly all
        scale = _scales(weights, [method.weights(batch) for batch in batches])
        if not _no_multiple(scale):
            matches[method] = factor_causes(scale, WITHIN)
            changes = sum(getattr(method, choice) != getattr(near, choice) for choice in CHOICES)
            costs[method] = changes + factor_cost(matches[method])
    return {method: matches[method] for method in matches if costs[method] == min(costs.values())}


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
