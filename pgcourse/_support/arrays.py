"""The array type, a limit on its size, and sums and ranges over ragged rows."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

MOST_NUMBERS = 75_000_000  # 600 MB, so that a few such arrays at once fit in 4 GB


def frozen(array: Array) -> Array:
    """Make an array of our own read-only, and return it."""
    array.flags.writeable = False
    return array


def require_room(what: str, shape: tuple[int, ...], advice: str) -> None:
    """Raise before making an array that would not leave room to work with it."""
    if math.prod(shape) > MOST_NUMBERS:
        raise ValueError(
            f"{what} would hold {' × '.join(f'{n:,}' for n in shape)} numbers; the limit is "
            f"{MOST_NUMBERS:,}. {advice}"
        )


def segment_sums(values: Array, counts: Array) -> Array:
    """Return the sum of the first counts[0] rows, of the next counts[1], and so on."""
    if counts.all():
        if len(counts) == len(values):
            return values
        return np.add.reduceat(values, counts.cumsum() - counts, dtype=float)
    sums, filled = np.zeros((len(counts), *values.shape[1:])), counts > 0
    sums[filled] = np.add.reduceat(values, (counts.cumsum() - counts)[filled])
    return sums


def ranges(starts: Array, lengths: Array) -> Array:
    """Return range(start, start + length) for each pair, joined end to end."""
    ends = lengths.cumsum()
    return np.arange(ends[-1]) + (starts + lengths - ends).repeat(lengths)
