"""Slips that any exercise allows. Each is named only if it accounts for every result exactly."""

from collections.abc import Iterator, Sequence

import numpy as np
import sympy as sp

from pgcourse.homework.checker.task import Mistake
from pgcourse.homework.checker.values import Rejected, numbers

SIGN = "The sign is flipped", "Look for a subtraction that is the wrong way round."


def slip_in_numbers(results: Sequence[object], expected: Sequence[object]) -> Mistake | None:
    """Name how results differ from those expected, if it is the same way on every input."""
    try:
        got = [np.atleast_1d(numbers(value)) for value in results]
        due = [np.atleast_1d(numbers(value)) for value in expected]
    except Rejected:
        return None
    for slip in _suspects(got, due):
        pairs = zip(got, slip.answer, strict=True)
        if all(a.shape == b.shape and np.allclose(a, b, rtol=1e-6, atol=1e-9) for a, b in pairs):
            return slip
    return None


def _suspects(got: list[np.ndarray], due: list[np.ndarray]) -> Iterator[Mistake]:
    """Yield the slips that might have turned `due` into `got`, each with the results it gives."""
    theirs, ours = np.concatenate(got, axis=None), np.concatenate(due, axis=None)
    if len(theirs) != len(ours) or len(set(ours)) < 4 or len(set(theirs)) < 3:
        return  # With few distinct numbers, one slip cannot be told from another.
    yield Mistake(*SIGN, [-x for x in due])
    why = "The right numbers come out back to front."
    yield Mistake("The order is reversed", why, [x[..., ::-1] for x in due])
    why = "The result is the transpose of the one asked for."
    yield Mistake("The axes are swapped", why, [x.T for x in due])
    why = "The right numbers are cut to whole ones, as they are in an array of integers."
    yield Mistake("Fractions are dropped", why, [np.trunc(x) for x in due])
    largest = np.abs(ours).argmax()
    factor, gap = theirs[largest] / ours[largest], theirs[0] - ours[0]
    why = f"Every number is {factor:.4g} times what it should be."
    yield Mistake("Off by a constant factor", why, [factor * x for x in due])
    why = f"Every number is {abs(gap):.4g} too {'large' if gap > 0 else 'small'}."
    yield Mistake("Off by a constant", why, [x + gap for x in due])


def slips_in_formulas(due: Sequence[sp.Expr]) -> Iterator[Mistake]:
    """Yield a sign, an inversion and each simple factor, with the formulas that it gives."""
    yield Mistake(*SIGN, [-x for x in due])
    why = "The numerator and the denominator have changed places."
    yield Mistake("Upside down", why, [1 / x for x in due])
    for factor in [2, *sorted(sp.Tuple(*due).free_symbols, key=str)]:
        why = f"Follow each factor of {factor} through your working."
        yield Mistake(f"A factor of {factor} too many", why, [x * factor for x in due])
        yield Mistake(f"A factor of {factor} is missing", why, [x / factor for x in due])
