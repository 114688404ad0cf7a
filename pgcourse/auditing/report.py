"""The result of an audit, as attributes, as plain text and as Markdown."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from pgcourse._support.arrays import Array
from pgcourse._support.digits import digits_apart, written
from pgcourse._support.quoting import escape
from pgcourse.auditing.probes import Probe
from pgcourse.episodes import Episodes

PASSES = "unbiased", "same", "correct"
MOST_SHOWN = 8  # entries of a vector


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """What an audit found. It is true if the function passed."""

    name: str
    verdict: str
    meaning: str  # the verdict in a sentence
    causes: dict[str, str]  # a short name and an explanation for each confirmed cause
    evidence: list[str]  # what was found, beside what is due
    details: dict[str, str]  # the counterexample and the measurements, by label
    notes: list[str]
    basis: str  # what was tried

    @property
    def cause(self) -> str:
        """The confirmed causes, if any, and then the evidence; "" if there is no fault."""
        return " ".join([*self.causes.values(), *self.evidence])

    def require(self, *also: str) -> None:
        """Fail a test, showing this report, unless the verdict is a pass or one of `also`."""
        __tracebackhide__ = True
        if not (self or self.verdict in also):
            raise AssertionError(self)

    def __bool__(self) -> bool:
        return self.verdict in PASSES

    def __repr__(self) -> str:
        lines = [textwrap.fill(f"Audit of {self.name}: {self.verdict}. {self.meaning}", 88)]
        for label, text in self._rows():
            indents = f"  {label + ':':<17}", " " * 19
            lines.append(textwrap.TextWrapper(88, *indents, break_on_hyphens=False).fill(text))
        return "\n".join([*lines, textwrap.fill(self.basis, 88)])

    def _repr_markdown_(self) -> str:
        title = f"**Audit of {escape(self.name)}: {self.verdict}.** {escape(self.meaning)}"
        items = "\n".join(f"- **{label}:** {escape(text)}" for label, text in self._rows())
        return "\n\n".join(filter(None, [title, items, f"*{escape(self.basis)}*"]))

    def _rows(self) -> list[tuple[str, str]]:
        return [
            *(("Cause", text) for text in self.causes.values()),
            *(("Evidence", text) for text in self.evidence),
            *self.details.items(),
            *(("Note", text) for text in self.notes),
        ]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GradientReport(Report):
    """A verdict on the mean of an estimate.

    `probe` is the smallest that shows the fault, with its `.mdp`, `.policy` and `.theta`, or None
    if there is no fault. `gradient`, `mean`, `bias` and `angle` are measured there, or else on
    `variance_probe`, with batches of `batch_size`. Variances are summed over the parameters, at
    the smallest batch size.
    """

    probe: Probe | None
    batch_size: int
    batch: Episodes | None  # the batch on which an unsafe function fails
    error: str  # what it raised there, if anything
    gradient: Array
    mean: Array
    bias: Array  # mean - gradient
    angle: float  # in degrees; NaN if the mean or the gradient is zero
    scale: dict[int, float]  # by batch size, the c in mean = c * gradient; NaN if none fits
    variance_probe: Probe
    variance: float
    reinforce_variance: float
    reward_to_go_variance: float
    probes: tuple[Probe, ...]  # all those on which the verdict rests


def pair(found: float, due: float) -> tuple[str, str]:
    """Write two numbers with enough digits to tell them apart."""
    digits = min(digits_apart(found, due, 3), 6)
    return written(found, digits), written(due, digits)


def vector(values: Iterable[float]) -> str:
    shown = [written(value) for value in values]
    return f"({', '.join(shown[:MOST_SHOWN] + ['…'] * (len(shown) > MOST_SHOWN))})"


def factors(scale: dict[int, float]) -> str:
    """Write the c of each batch size, or just one if they are all the same."""
    shown = {n: pair(c, 1)[0] for n, c in scale.items()}
    if len(set(shown.values())) == 1:
        return shown[min(shown)]
    return ", ".join(f"{c} at N = {n}" for n, c in shown.items())
