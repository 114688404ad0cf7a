"""Audit an advantage function on (T, E) buffers. GAE is linear, so its coefficients tell all."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse._support.quoting import quietly
from pgcourse.auditing.asking import Asker, attempts
from pgcourse.auditing.causes import explained, simplest
from pgcourse.auditing.report import Report, name_of, vector

OFFERED = "rewards values next_values terminated truncated starts last_values last_starts gamma lam"
NO_LIMITS = "It does not ask for truncated, so was given terminations only."
FAULTS = "limit as end", "reset observation", "crosses limit", "past the end", "flags late"
GOES_ON, TERMINATES, HITS_LIMIT = range(3)
RATES = (0.9, 0.7), (0.99, 0.95), (1.0, 1.0), (0.8, 0.0), (0.5, 1.0)  # gamma and lam


def audit_gae(function: Callable[..., object], *, name: str | None = None) -> Report:
    """Check a function that returns GAE advantages, (T, E): "correct", "incorrect" or "unsafe".

    It asks for NumPy arrays by the names of its parameters: `rewards`, `values`, `next_values`,
    `terminated`, `truncated` and `starts`, all (T, E); `last_values` and `last_starts`, (E,); and
    the floats `gamma` and `lam`. It must ask for those two.
    """
    asker = Asker(function, OFFERED.split())
    if not {"gamma", "lam"} <= set(asker.names):
        raise ValueError("the function must ask for gamma and lam, since several of each are tried")
    time_limits = "truncated" in asker.names
    buffers = list(_draw_buffers(time_limits))
    notes = [] if time_limits else [f"{NO_LIMITS} Time limits are then the caller's job."]

    def call(buffer: Buffer) -> Array:
        result, shape = asker(buffer.inputs()), buffer.rewards.shape
        if isinstance(result, tuple) or np.array(result, float).shape != shape:
            raise ValueError(f"expected the advantages alone, not a tuple, as (T, E) = {shape}")
        return np.array(result, float)

    with quietly():
        found, failures = attempts(call, buffers)
        refuses_zero = all(buffers[b].lam == 0 and "raises" in failures[b] for b in failures)
        if failures and refuses_zero:
            notes.append(f"At λ = 0, which is left out, {failures[min(failures)]}.")
            buffers = [buffer for buffer in buffers if buffer.lam]
            found, failures = attempts(call, buffers)
        report = Report(name_of(function, name, "function"), f"{len(buffers)} buffers", notes)
        wrong = list(failures) or [b for b, A in enumerate(found) if buffers[b].wrong(A).any()]
        if not wrong:
            report.verdict = "correct"
            report.meaning = "It gives the GAE advantage on every buffer."
            return report
        first, ours = buffers[wrong[0]], found[wrong[0]]
        report.details["Smallest buffer"] = first.describe(ours)
        if failures:
            report.verdict, report.meaning = "unsafe", "It fails on an ordinary buffer."
            report.evidence = [f"On the buffer below, {failures[wrong[0]]}."]
            return report
        report.verdict, report.meaning = "incorrect", "It does not give the GAE advantage."
        lines = [line for b in wrong[:3] for line in _wrong_coefficients(call, buffers[b])]
        plain = f"It gives {vector(ours.flat)}, where {vector(first.advantages().flat)} is due."
        report.evidence = list(dict.fromkeys(lines))[:4] or [plain]
        report.causes = explained(simplest(list(_accounts(buffers, found))))
        return report


@dataclass(frozen=True)
class Buffer:
    rewards: Array
    values: Array  # (T + 1, E), with the row beyond the buffer
    finals: Array  # the value of the state in which a step ended its episode
    endings: Array  # (T + 1, E); the first row is for the step before the buffer
    gamma: float
    lam: float

    def inputs(self) -> dict[str, Array | float]:
        ended = self.endings != GOES_ON
        return {
            "rewards": self.rewards.copy(),
            "values": self.values[:-1].copy(),
            "next_values": np.where(ended[1:], self.finals, self.values[1:]),
            "terminated": self.endings[1:] == TERMINATES,
            "truncated": self.endings[1:] == HITS_LIMIT,
            "starts": ended[:-1],
            "last_values": self.values[-1].copy(),
            "last_starts": ended[-1],
            "gamma": self.gamma,
            "lam": self.lam,
        }

    def advantages(self, faults: Collection[str] = ()) -> Array:
        """Return GAE, or what it becomes with these faults."""
        endings = self.endings[:-1] if "flags late" in faults else self.endings[1:]
        ends, limit = endings == TERMINATES, endings == HITS_LIMIT
        at_end = self.finals if "past the end" in faults else 0 * self.finals
        at_limit = self.values[1:] if "reset observation" in faults else self.finals
        at_limit = 0 * at_limit if "limit as end" in faults else at_limit
        V_next = np.select([ends, limit], [at_end, at_limit], self.values[1:])
        cut = ends if "crosses limit" in faults else ends | limit
        A = self.rewards + self.gamma * V_next - self.values[:-1]
        for t in reversed(range(len(A) - 1)):
            A[t] += self.gamma * self.lam * ~cut[t] * A[t + 1]
        return A

    def wrong(self, found: Array, faults: Collection[str] = ()) -> Array:
        """Mark the advantages that are off by more than single precision explains."""
        due = self.advantages(faults)
        return ~(abs(found - due) <= 2e-5 * max(abs(due).max(), abs(self.values).max()))

    def place(self, t: int, e: int) -> str:
        """Say what kind of step this is."""
        if ending := self.endings[t + 1, e]:
            return ["a step that terminates", "the last step before a time limit"][ending - 1]
        if t == len(self.rewards) - 1:
            return "the buffer's last step, in mid-episode"
        return "the first step of an episode" if self.endings[t, e] else "a step in mid-episode"

    def describe(self, found: Array) -> str:
        """Write out the first column in which these advantages are wrong."""
        e, inputs = self.wrong(found).any(axis=0).argmax(), self.inputs()
        names = "rewards", "values", "next_values", "terminated", "truncated"
        arrays = "; ".join(f"{key} {vector(np.array(inputs[key], float)[:, e])}" for key in names)
        return (
            f"Shape {self.rewards.shape}, γ = {self.gamma:g} and λ = {self.lam:g}. Column {e} "
            f"has {arrays}. Its advantages should be {vector(self.advantages()[:, e])}."
        )


def _draw_buffers(time_limits: bool) -> Iterator[Buffer]:
    """Yield every pattern of endings in three steps, simplest first, and then random buffers."""
    rng, kinds = np.random.default_rng(0), range(3 if time_limits else 2)

    def filled(endings: Array, rates: tuple[float, float], size: float = 3) -> Buffer:
        rewards, values, finals = rng.normal(0, size, (3, *endings.shape)).round(2)
        return Buffer(rewards[1:], values, finals[1:], endings, *rates)

    for pattern in sorted(product(kinds, repeat=3), key=lambda p: (np.count_nonzero(p), not p[1])):
        yield filled(np.array([GOES_ON, *pattern])[:, None], RATES[0])
    for (steps, columns), rates in product([(2, 4), (6, 6), (12, 5)], RATES):
        yield filled(rng.choice([GOES_ON, GOES_ON, *kinds], (steps + 1, columns)), rates)
    endings = rng.choice(kinds, (151, 3)) * (rng.random((151, 3)) < [0, 0.02, 0.2])
    yield filled(endings, (0.999, 0.99), size=300)


def _accounts(buffers: list[Buffer], found: list[Array]) -> Iterator[list[str]]:
    """Yield each fault, and each pair, that gives exactly what the function gave."""
    for faults in *combinations(FAULTS, 1), *combinations(FAULTS, 2):
        if not any(buffer.wrong(A, faults).any() for buffer, A in zip(buffers, found, strict=True)):
            yield list(faults)


def _wrong_coefficients(call: Callable[[Buffer], Array], buffer: Buffer) -> Iterator[str]:
    """Nudge each nearby reward and value, and watch the last advantage that is wrong."""
    found = call(buffer)
    t, e = np.argwhere(buffer.wrong(found))[-1]
    nouns = {"rewards": "the reward", "values": "V(s)", "finals": "V(next)"}
    special = {(field, 0): noun for field, noun in nouns.items()}
    special["values", 1] = "V of the reset observation" if buffer.endings[t + 1, e] else "V(next)"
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
    forms = {"γ": gamma, "λ": lam, "γλ": gamma * lam, "γ(1 - λ)": gamma * (1 - lam)}
    for name, form in forms.items():
        if abs(abs(value) - form) < 1e-5 and (buffer.gamma, buffer.lam) == (gamma, lam):
            return f"{'-' if value < 0 else ''}{name} = {written(value)}"
    return written(round(value, 4), 4)
