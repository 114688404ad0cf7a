"""The result of an audit, as attributes, as plain text and as Markdown."""

import textwrap
from collections.abc import Iterable
from functools import partial

from pgcourse._support.digits import digits_apart, written
from pgcourse._support.quoting import escape

PASSES = "unbiased", "same", "correct"
MOST_SHOWN = 8  # entries of a vector


class Report:
    """What an audit found. It is true if the function passed."""

    verdict: str
    meaning: str  # the verdict in a sentence

    def __init__(self, name: str, tried: str, notes: list[str]) -> None:
        self.name, self.notes = name, notes
        self.basis = f"Evidence from {tried}, not a theorem."
        self.causes: dict[str, str] = {}  # a short name and an explanation for each confirmed cause
        self.evidence: list[str] = []  # what was found, beside what is due
        self.details: dict[str, str] = {}  # the counterexample and the measurements, by label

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
        rows = [("Cause", text) for text in self.causes.values()]
        rows += [("Evidence", text) for text in self.evidence]
        return [*rows, *self.details.items(), *(("Note", text) for text in self.notes)]


def name_of(function: object, name: str | None, kind: str) -> str:
    """Return what a report calls the function."""
    function = function.func if isinstance(function, partial) else function
    own = getattr(function, "__name__", type(function).__name__)
    return str(name) if name is not None else own.replace("<lambda>", f"the {kind}")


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
