"""The controls of a live plot. Each is a list of values, of which the reader picks one."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pgcourse._support.digits import rounded, written


@dataclass(frozen=True)
class Control:
    label: str
    values: Sequence[object]  # in order, as the drawing function gets them
    labels: Sequence[str]  # of the values, as the reader sees them
    start: int  # the index of the value that it starts at
    named: bool = False  # the values are separate options, and not stops along a range
    slide: bool = True  # a slider, and not a row of buttons
    fps: float = 0  # values a second, if it has a play button


def slider(
    label: str, low: float, high: float, value: float | None = None, step: float | None = None
) -> Control:
    """A real number from low to high. It starts in the middle unless `value` is given."""
    start = _start(label, low, high, round((low + high) / 2, 15) if value is None else value)
    step = step or 10.0 ** math.floor(math.log10((high - low) / 30))
    stops = np.arange(low, high, step).round(6 - math.floor(math.log10(step))) + 0.0  # never -0.0
    return _range(label, [*stops.tolist(), float(high)], float(start))


def integers(label: str, low: int, high: int, value: int | None = None, step: int = 1) -> Control:
    """A whole number from low to high. It starts at low unless `value` is given."""
    start = _start(label, low, high, low if value is None else value)
    return _range(label, [*range(low, high, step), high], int(start))


def log_slider(label: str, low: float, high: float, value: float | None = None) -> Control:
    """A positive number from low to high (the numbers, not their exponents), on a log scale."""
    if min(low, high) <= 0:
        raise ValueError(f"{label}: a log slider needs numbers above 0, but got {low} and {high}")
    stops = [rounded(stop, 4) for stop in np.geomspace(low, high, 61)[1:-1]]
    start = _start(label, low, high, stops[29] if value is None else value)
    return _range(label, [float(low), *stops, float(high)], float(start))


def choice(
    label: str, options: Iterable[object], value: object = None, slide: bool = False
) -> Control:
    """One of a list of options, or of a dict {name shown: what `draw` gets}.

    `value` is the option (for a dict, the name) to start at. With `slide` it is a slider, which
    suits ordered options such as batch sizes 1, 4, 16, 64.
    """
    pairs = options.items() if isinstance(options, Mapping) else ((o, o) for o in options)
    named = {str(name): option for name, option in pairs}
    names = list(named)
    if len(names) < 2:
        raise ValueError(f"{label}: a choice needs at least two options, but got {names}")
    start = names[0] if value is None else str(value)
    if start not in named:
        raise ValueError(f"{label}: value must be one of {names}, but got {value!r}")
    return Control(label, list(named.values()), names, names.index(start), named=True, slide=slide)


def toggle(label: str, value: bool = False) -> Control:
    """True or False."""
    return choice(label, {"off": False, "on": True}, "on" if value else "off")


def play(label: str, low: int, high: int, value: int | None = None, fps: float = 8) -> Control:
    """A whole number from low to high, with a button that plays through them."""
    return replace(integers(label, low, high, value), fps=fps)


def _start(label: str, low: float, high: float, value: float) -> float:
    if not (low < high and low <= value <= high):
        raise ValueError(f"{label}: need low < high and value between; got {low}, {high}, {value}")
    return value


def _range(label: str, stops: Sequence[float], start: float) -> Control:
    values = sorted({*stops, start})
    labels = [written(value, 6, ",").replace("-", "−") for value in values]
    return Control(label, values, labels, values.index(start))
