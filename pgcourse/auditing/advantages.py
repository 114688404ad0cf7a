"""Audit an advantage function on (T, E) buffers. GAE is linear, so its coefficients tell all."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse._support.quoting import quietly
from pgcourse.auditing.asking import Asker, attempts
from pgcourse.auditing.buffers import RATES, Buffer, draw_buffers
from pgcourse.auditing.causes import OF_ADVANTAGES, explained
from pgcourse.auditing.report import Report, vector
from pgcourse.auditing.subject import name_of, rate

OFFERED = "rewards values next_values terminated truncated starts last_values last_starts gamma lam"
NO_LIMITS = "It does not ask for truncated, so was given terminations only."


def audit_gae(
    function: Callable[..., object],
    *,
    gamma: float | None = None,
    lam: float | None = None,
    name: str | None = None,
) -> Report:
    """Check a function that returns GAE advantages, (T, E): "correct", "incorrect" or "unsafe".

    It asks for NumPy arrays by the names of its parameters: `rewards`, `values`, `next_values`,
    `terminated`, `truncated` and `starts`, all (T, E); `last_values` and `last_starts`, (E,); and
    the floats `gamma` and `lam`. If it has its own discount or λ, give that as `gamma` or `lam`.
    """
    asker = Asker(function, OFFERED.split())
    time_limits = "truncated" in asker.names
    buffers = list(draw_buffers(time_limits, rate("gamma", gamma), rate("lam", lam)))
    notes = [] if time_limits else [f"{NO_LIMITS} Time limits are then the caller's job."]
    for key, given in ("gamma", gamma), ("lam", lam):
        if given is None and key not in asker.names:
            raise ValueError(f"the function does not ask for {key}; give its own with {key}=")

    def call(buffer: Buffer) -> Array:
        result, shape = asker(buffer.inputs()), buffer.rewards.shape
        if isinstance(result, tuple):
            raise ValueError("it returned a tuple; expected the advantages alone")
        if (A := np.array(result, float)).shape != shape:
            raise ValueError(f"it returned shape {A.shape}; expected (T, E) = {shape}")
        return A

    with quietly():
        found, failures = attempts(call, buffers)
        refuses_zero = all(buffers[b].lam == 0 and "raises" in failures[b] for b in failures)
        if lam is None and failures and refuses_zero:
            notes.append(f"At λ = 0, which is left out, {failures[min(failures)]}.")
            buffers = [buffer for buffer in buffers if buffer.lam]
            found, failures = attempts(call, buffers)
        wrong = list(failures) or [b for b, A in enumerate(found) if buffers[b].wrong(A).any()]
        verdict, meaning = "correct", "It gives the GAE advantage on every buffer."
        causes, evidence = [], []
        if failures:
            verdict, meaning = "unsafe", "It fails on an ordinary buffer."
            evidence = [f"On the buffer below, {failures[wrong[0]]}."]
        elif wrong:
            verdict, meaning = "incorrect", "It does not give the GAE advantage."
            lines = (line for b in wrong[:3] for line in _wrong_coefficients(call, buffers[b]))
            causes, evidence = _confirmed(buffers, found), list(dict.fromkeys(lines))[:4]
            ours, due = found[wrong[0]].flat, buffers[wrong[0]].advantages().flat
            evidence = evidence or [f"It gives {vector(ours)}, where {vector(due)} is due."]
    return Report(
        name=name_of(function, name, "function"),
        verdict=verdict,
        meaning=meaning,
        causes=explained(causes),
        evidence=evidence,
        details={"Smallest buffer": _describe(buffers[wrong[0]], found[wrong[0]])} if wrong else {},
        notes=notes,
        basis=f"Evidence from {len(buffers)} buffers, not a theorem.",
    )


def _confirmed(buffers: list[Buffer], found: list[Array]) -> list[str]:
    """Return the faults in every smallest set that gives exactly what the function gave."""
    cases = sorted(zip(buffers, found, strict=True), key=lambda case: abs(case[1].size - 60))
    for count in range(1, 5):
        sets = combinations([*OF_ADVANTAGES, "sign flipped"], count)
        if fits := [some for some in sets if not any(b.wrong(A, some).any() for b, A in cases)]:
            return [fault for fault in fits[0] if all(fault in some for some in fits)]
    return []


def _wrong_coefficients(call: Callable[[Buffer], Array], buffer: Buffer) -> Iterator[str]:
    """Nudge each nearby reward and value, and watch the last advantage that is wrong."""
    found = call(buffer)
    t, e = np.argwhere(buffer.wrong(found))[-1]
    nouns = {"rewards": "the reward", "values": "V(s)", "finals": "V(next)"}
    ended = buffer.endings[t + 1, e]
    special = {(field, 0): noun for field, noun in nouns.items()}
    special["values", 1] = "V of the reset observation" if ended else "V(next)"
    for field, noun in nouns.items():
        array = getattr(buffer, field)
        for k, column in sorted(np.ndindex(array.shape), key=lambda at: abs(at[0] - t))[:40]:
            nudge, nudged = abs(array).max(), array.copy()
            nudged[k, column] += nudge
            other = replace(buffer, **{field: nudged})
            ours = (call(other) - found)[t, e] / nudge
            due = (other.advantages() - buffer.advantages())[t, e] / nudge
            if abs(ours - due) > 1e-4:
                what = special.get((field, k - t), f"{noun} of step t{k - t:+}")
                what += " in another column" if column != e else ""
                weights = f"{_in_symbols(ours, buffer)}; it should have {_in_symbols(due, buffer)}"
                yield f"At {buffer.place(t, e)}, {what} has weight {weights}."


def _in_symbols(value: float, buffer: Buffer) -> str:
    gamma, lam = RATES[0]
    forms = {"γ": gamma, "λ": lam, "γλ": gamma * lam, "γ²λ": gamma**2 * lam}
    for name, form in (forms | {"γ(1 - λ)": gamma * (1 - lam)}).items():
        if abs(abs(value) - form) < 1e-5 and (buffer.gamma, buffer.lam) == (gamma, lam):
            return f"{'-' if value < 0 else ''}{name} = {written(value)}"
    return written(round(value, 4), 4)


def _describe(buffer: Buffer, found: Array) -> str:
    e, inputs = buffer.wrong(found).any(axis=0).argmax(), buffer.inputs()
    names = "rewards", "values", "next_values", "terminated", "truncated"
    arrays = "; ".join(f"{name} {vector(np.array(inputs[name], float)[:, e])}" for name in names)
    return (
        f"Shape {buffer.rewards.shape}, γ = {buffer.gamma:g} and λ = {buffer.lam:g}. Column {e} "
        f"has {arrays}. Its advantages should be {vector(buffer.advantages()[:, e])}."
    )
