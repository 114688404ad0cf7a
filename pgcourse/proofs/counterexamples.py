"""Points: small numbers for the unknowns of a claim, at which its premises hold."""

import contextlib
import random
from collections.abc import Iterator
from functools import cache

import sympy as sp

from pgcourse.proofs import expressions as ex
from pgcourse.proofs.context import Context
from pgcourse.proofs.expressions import BINDERS, ENTRIES, TooLarge, arguments, family, find
from pgcourse.proofs.normal_form import normal_form

ATTEMPTS = 24
# Early attempts stay between 0 and 1, where a symbol can be a probability or a discount.
FRACTIONS = [sp.Rational(x) for x in ("1/2", "1/3", "2/3", "1/4", "3/4", "1/5", "2/5", "3/5")]
OTHERS = [sp.Rational(x) for x in ("2", "3", "5", "3/2", "10", "-1", "-2", "-3", "-1/2", "0")]
INTEGERS = [sp.Integer(x) for x in range(6)]
# In this course these names have one meaning, so no counterexample takes them outside it.
USUAL_BOUNDS = dict.fromkeys(["gamma", "lambda", "lam"], sp.Interval.Lopen(0, 1))


class Unusable(Exception):
    """The point breaks a premise, or an expression has no real value that can be found there."""


class Point:
    """Sizes and indices for some resolved lines, and other values as each is first needed."""

    def __init__(self, attempt: int, context: Context, lines: sp.Tuple) -> None:
        self.attempt, self.context, self.random = attempt, context, random.Random(attempt)
        self.claim = sp.Tuple(lines, context.resolve(context.watched))
        self.drawn: dict[object, sp.Expr] = {}
        self.whole: dict[sp.Symbol, sp.Expr] = {}
        self._choose_sizes_and_indices()
        self._value = cache(self._evaluate)

    def number(self, resolved: sp.Expr) -> sp.Expr:
        """Return the exact value of an expression at this point."""
        return self._value(self._written_out(resolved))

    def describe(self, shown: sp.Tuple) -> dict[sp.Expr, sp.Expr]:
        """Return the values that the reader can see, or raise Unusable if they are not possible."""
        context, values = self.context, dict(self.whole)
        for sides in map(context.resolve, context.hypotheses):
            if not sides.has(sp.Integral, sp.oo) and differ(*map(self.number, sides)):
                raise Unusable
        shown = ex.with_private_dummies(sp.Tuple(shown, context.watched)).xreplace(self.whole)
        plain = self._written_out(self.claim)
        slopes = {d for d in find(sp.Derivative, plain) if not d.has(sp.Dummy)}
        for x in [*sorted(ex.unknowns(ex.unroll(shown), plain), key=str), *sorted(slopes, key=str)]:
            with contextlib.suppress(Unusable):
                values[x] = self.number(context.resolve(x))
        # A hypothesis about V[t] may be meant for every t, unless t is a size. If so, nothing may
        # rest on another entry of V, nor on a derivative that the hypothesis would fix.
        fixed = ex.sizes(self.claim) - ex.indices(*[value for _, value in context.solved])
        general = {family(entry) for entry in context.named if ex.indices(entry) - fixed}
        named = sp.Tuple(*context.named).xreplace(self.whole)
        for x, value in values.items():
            unnamed = family(x.expr if x in slopes else x) in general and x not in named
            if unnamed or not self._allows(x, value):
                raise Unusable
        return values

    def _allows(self, unknown: sp.Expr, value: sp.Expr) -> bool:
        allowed = self.context.bounds.get(family(unknown))
        within = allowed is None or allowed.contains(value) is not sp.false
        return within and sp.check_assumptions(value, against=unknown) is not False

    def _draw(self, unknown: sp.Expr, options: list[sp.Expr] | None = None) -> sp.Expr:
        if not unknown.is_commutative:
            return sp.ImmutableMatrix(2, 2, lambda *_: self._draw(sp.Dummy(), INTEGERS[:4]))
        if isinstance(unknown, ex.Chance):
            return self._draw(sp.Dummy(), FRACTIONS) / (unknown.outcomes - 1)
        allowed = self.context.bounds.get(family(unknown), USUAL_BOUNDS.get(str(unknown), sp.Reals))
        for pool in self._pools(unknown, allowed) if options is None else [options]:
            if fit := [x for x in pool if x in allowed and self._allows(unknown, x)]:
                return fit[int(self.random.random() * len(fit))]
        raise Unusable

    def _pools(self, unknown: sp.Expr, allowed: sp.Set) -> Iterator[list[sp.Expr]]:
        """Yield numbers to draw from, the easiest to check by hand first."""
        if self.attempt < 4 and isinstance(unknown, ENTRIES) and unknown.is_real:
            yield FRACTIONS[0:4:3] if unknown.is_positive else INTEGERS[1:4]
        if self.attempt < ATTEMPTS // 2:
            yield FRACTIONS
        if self.attempt >= ATTEMPTS:  # only the search for a point that meets the premises
            yield [x * sp.Integer(10) ** (self.attempt % 12 - 6) for x in OTHERS]
        ends = [] if allowed == sp.Reals else [x for x in allowed.boundary if x.is_finite]
        between = [ends[0] + x * (ends[-1] - ends[0]) for x in FRACTIONS if ends]
        yield FRACTIONS + OTHERS + between + [end - x for end in ends for x in OTHERS] + ends

    def _choose_sizes_and_indices(self) -> None:
        ranges, whole = self.context.ranges, self.whole
        sizes = ex.sizes(self.claim) | sp.Tuple(*ranges.values()).free_symbols
        for size in sorted(sizes - set(ranges), key=str):
            least = max(2, sp.ceiling(self.context.bounds.get(size, sp.Reals).inf))
            options = [least + i for i in INTEGERS[: 1 + min(self.attempt // 2, 3)]]
            whole[size] = self._draw(size, options + [sp.S.One] * (self.attempt > 20))
        for size, value in self.context.solved:
            if size in whole and value.xreplace(whole).is_Integer:
                whole[size] = value.xreplace(whole)
        subscripts = [i for entry in find(sp.Indexed, self.claim) for i in entry.indices]
        subscripts += find(sp.KroneckerDelta, self.claim)
        free = {s for i in subscripts for s in i.free_symbols if type(s) is sp.Symbol}
        for index in [*ranges, *sorted(free - set(ranges) - set(whole), key=str)]:
            low, high = sp.Tuple(*ranges.get(index, (0, 1 + self.attempt // 6))).subs(whole)
            if not (low.is_Integer and high.is_number):
                raise Unusable
            whole[index] = self._draw(index, [low + i for i in INTEGERS if low + i <= high])
        for total in find(sp.Sum, self.claim):
            if any((high - low).xreplace(whole).is_negative for _, low, high in total.limits):
                raise Unusable  # a sum from t to T - 1 takes t < T for granted

    def _written_out(self, resolved: sp.Basic) -> sp.Basic:
        """Return the expression at the chosen sizes, with no sum or derivative left to do."""
        expr = ex.carry_out(ex.unroll(resolved.xreplace(self.whole)))
        for solution in self.context.solved:
            unknown, value = ex.unroll(sp.Tuple(*solution).xreplace(self.whole))
            if not unknown.is_number:
                expr = ex.carry_out(expr.xreplace({unknown: value}))
        return expr

    def _evaluate(self, expr: sp.Expr) -> sp.Expr:
        if isinstance(expr, (sp.Symbol, sp.Derivative, *ENTRIES)):
            return self._unknown(expr)
        if isinstance(expr, sp.Integral) and not find(ENTRIES, expr):
            numbers = {s: self._value(s) for s in sorted(expr.free_symbols, key=str)}
            return normal_form(expr.xreplace(numbers), {})
        if isinstance(expr, (sp.Subs, sp.Limit, *BINDERS)):
            raise Unusable
        args = [self._value(arg) for arg in expr.args]
        if expr.is_Pow and args[1].is_Rational and abs(args[1]) > 10_000:
            raise Unusable
        if not any(isinstance(arg, sp.MatrixBase) for arg in args):
            return expr.func(*args) if args else expr
        if expr.is_Add or expr.is_Mul:
            return (sp.MatAdd if expr.is_Add else sp.MatMul)(*map(_as_matrix, args)).doit()
        if expr.is_Pow and args[1].is_Integer and (args[1] > 0 or args[0].det() != 0):
            return args[0] ** args[1]
        raise Unusable

    def _unknown(self, expr: sp.Expr) -> sp.Expr:
        """A smooth function can have any value, and any derivatives, at any few places."""
        entry, by = (expr.expr, expr.variables) if expr.is_Derivative else (expr, ())
        args = arguments(entry)
        if not set(by) <= set(args):
            raise Unusable
        key = family(entry), tuple(map(self._value, args)), tuple(sorted(map(args.index, by)))
        if key not in self.drawn:
            self.drawn[key] = self._draw(expr)
        return self.drawn[key]


def _as_matrix(value: sp.Expr) -> sp.ImmutableMatrix:
    """Beside matrices, a number stands for that multiple of the identity."""
    return value if isinstance(value, sp.MatrixBase) else sp.ImmutableMatrix(sp.eye(2) * value)


def differ(left: sp.Expr, right: sp.Expr) -> bool:
    """Say whether two exact values are real, finite and certainly not the same."""
    if left.is_Matrix or right.is_Matrix:
        if ex.shape(left) != ex.shape(right):
            left, right = _as_matrix(left), _as_matrix(right)
        if ex.shape(left) != ex.shape(right):
            raise Unusable
        return any(list(map(differ, ex.entries(left), ex.entries(right))))
    if not all(side.evalf().is_Number and side.evalf().is_finite for side in (left, right)):
        raise Unusable
    try:
        rough, fine = ((left - right).evalf(digits, strict=True) for digits in (20, 60))
    except sp.PrecisionExhausted:
        return False
    return bool(abs(rough - fine) < abs(fine) / 10**10)


def can_hold(context: Context) -> bool:
    """Say whether some point meets all the premises. From false ones, anything would follow."""
    for attempt in range(3 * ATTEMPTS):
        with contextlib.suppress(Unusable):
            with contextlib.suppress(TooLarge):  # what is too large to test is taken on trust
                Point(attempt, context, sp.Tuple()).describe(sp.Tuple())
            return True
    return False
