"""What a claim takes for granted: its definitions and hypotheses, turned into substitutions."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter

import sympy as sp
from sympy.core.function import AppliedUndef

from pgcourse.proofs import expressions as ex
from pgcourse.proofs.expressions import BINDERS, ENTRIES, arguments, family, find, mentions

Pairs = list[tuple[sp.Expr, sp.Expr]]
PROBABILITIES = ("P", "pi")  # a hypothesis is met by changing these only as a last resort


class Context:
    """The premises of some lines. Those that could be misread are refused.

    A hypothesis about a sum is built into the expression. To assume that pi sums to 1, write
    pi[a] / sum(pi) for pi[a]: that changes nothing where the hypothesis holds, and makes it
    hold everywhere. Any other hypothesis is solved for one of its unknowns.
    """

    def __init__(
        self,
        lines: sp.Tuple,
        definitions: dict[sp.Expr, sp.Expr],
        premises: list[sp.Basic],
        declared: ex.Ranges,
    ) -> None:
        _refuse_namesakes(sp.Tuple(lines, *definitions.items(), *premises))
        self.hypotheses = [sp.Tuple(*p.args) for p in premises if isinstance(p, sp.Eq)]
        self.bounds = _bounds([p for p in premises if not isinstance(p, sp.Eq)])
        definitions = _implied_definitions(lines, self.hypotheses) | definitions
        self.rules: Pairs = []
        for name in _in_order(definitions):
            self.rules.append((name, self.resolve(definitions[name])))
        self.used = sp.Tuple(lines, *premises)  # and the value of each name that they lead to
        for name, _ in reversed(self.rules):
            if mentions(self.used, name):
                self.used += (definitions[name],)
        self.solved: Pairs = []
        self.named: list[sp.Expr] = []  # the entries in hypotheses that are not about sums
        projections = self._use_hypotheses()
        self.rules += projections
        for part in find((sp.Derivative, sp.Subs, *BINDERS), self.used):
            for x in sp.flatten(map(ex.entries, part.variables)):
                self._refuse_ties(x, part, projections)
        resolved = self.resolve(sp.Tuple(lines, *premises))
        self.ranges = {i: ends for i, ends in declared.items() if i in resolved.free_symbols}
        self.ranges |= {i: x for i, x in ex.index_ranges(resolved[0]).items() if i not in declared}
        # What a counterexample must keep possible, even if no line shows it.
        signed = [x for x in definitions if x.is_nonnegative or x.is_nonpositive]
        bounded = [x for x in self.bounds if isinstance(x, sp.Symbol)]
        self.watched = sp.Tuple(*self.hypotheses, *signed, *bounded)

    def resolve(self, expr: sp.Basic) -> sp.Basic:
        """Replace every name by what it stands for."""
        expr = ex.with_private_dummies(expr)
        for name, value in self.rules:
            expr = ex.substitute(expr, name, value)
        return expr

    def assume(self, expr: sp.Basic) -> sp.Basic:
        """Eliminate the unknowns that the hypotheses were solved for."""
        for unknown, value in self.solved:
            expr = expr.xreplace({unknown: value})
        return expr

    def _use_hypotheses(self) -> Pairs:
        """Solve the plain hypotheses, and return the substitutions that build in the others."""
        sums, projections = Pairs(), Pairs()
        for left, right in map(self.resolve, self.hypotheses):
            if left.is_Number or (left.is_Atom and isinstance(right, BINDERS)):
                left, right = right, left
            if isinstance(left, sp.Sum | sp.Integral):
                sums.append((left, right))
            elif (zero := sp.expand(ex.carry_out(self.assume(left - right)))) != 0:
                self.solved.append(_solution(zero, left))
                self.named += find((*ENTRIES, sp.Derivative), left, right)
        # The hypothesis with the fewest unknowns gets the first pick of them.
        for total, value in sorted(sums, key=lambda sides: len(find(ENTRIES, *sides))):
            projections.insert(0, _projection(total, value, projections, sums))
        return projections

    def _refuse_ties(self, x: sp.Expr, part: sp.Expr, projections: Pairs) -> None:
        """Refuse a derivative or sum over x of a name that may vary with x and does not show it."""
        # f(x) = c x gives f, and says nothing of c.
        solved = [(f, v) for f, v in self.solved if not (x in ex.indices(f) and v.has(x))]
        links, tied = sp.Tuple(*projections, *solved), set[sp.Expr]()
        for link in links * len(links):  # ties pass along a chain
            if any(mentions(link, name) for name in [x, *tied]):
                names = {link[0], *ex.unknowns(link)} - ex.indices(link) - ex.sizes(link)
                tied |= {name for name in names if not name.has(x)}
        if isinstance(part, BINDERS):
            tied |= {name for name, value in self.rules if value.has(x) and not name.has(x)}
        for name in sorted(tied, key=str):
            resolved = self.resolve(part.args[0])
            if mentions(sp.Tuple(part, resolved, self.assume(resolved)), name):
                raise ValueError(
                    f"{family(name)} is tied to {x}, so it cannot be held fixed while {x} varies: "
                    "give it that argument or, under a derivative, define it in `where`"
                )


def _refuse_namesakes(expr: sp.Basic) -> None:
    symbols = [x for x in find(sp.Symbol, expr) if not x.is_Dummy]
    for group in symbols, {entry.func for entry in find(AppliedUndef, expr)}:
        if clashes := [name for name, count in Counter(map(str, group)).items() if count > 1]:
            raise ValueError(
                f"two different symbols are both called {clashes[0]}: they were created with "
                "different assumptions. Create it once and use that one throughout."
            )


def _bounds(premises: list[sp.Basic]) -> dict[sp.Basic, sp.Set]:
    """Return the values that some inequalities leave to each name, or family of entries."""
    if sp.false in premises:
        raise ValueError("the premises cannot hold: one contradicts its symbols' assumptions")
    bounds: dict[sp.Basic, sp.Set] = {}
    for premise in [premise for premise in premises if premise is not sp.true]:
        names = [x for x in premise.args if not x.is_number] if premise.is_Relational else []
        if len(names) != 1 or not isinstance(name := names[0], (sp.Symbol, *ENTRIES)):
            raise TypeError(f"`given` takes equations, and bounds on one name; got {premise}")
        allowed = premise.xreplace({name: sp.Dummy(real=True)}).as_set()
        bounds[family(name)] = allowed = allowed & bounds.get(family(name), sp.Reals)
        if (allowed & sp.Integers if name.is_integer else allowed).is_empty:
            raise ValueError(f"the premises cannot hold: no {name} is within its bounds")
    return bounds


def _implied_definitions(lines: sp.Tuple, hypotheses: list[sp.Tuple]) -> dict[sp.Expr, sp.Expr]:
    """Take p = f(x) as p's definition if a line differentiates by x, so that p varies with it."""
    varied = [x for derivative in find(sp.Derivative, lines) for x in derivative.variables]
    implied: dict[sp.Expr, sp.Expr] = {}
    for name, value in [*hypotheses, *(sides[::-1] for sides in hypotheses)]:
        is_new = isinstance(name, sp.Symbol) and name not in varied and not value.has(name)
        if is_new and value.has(*varied) and not value.has(*ENTRIES, *implied):
            implied[name] = value
    return implied


def _in_order(definitions: dict[sp.Expr, sp.Expr]) -> list[sp.Expr]:
    """Check the definitions, and list each name after those that it uses."""
    for name, value in definitions.items():
        if not isinstance(name, (sp.Symbol, sp.MatrixSymbol, *ENTRIES)):
            raise TypeError(f"`where` defines names such as Z, pi[a] or f(x), got {name!r}")
        if (name.is_Matrix and name.shape) != (value.is_Matrix and value.shape):
            raise ValueError(f"{name} differs in shape from its value: use a MatrixSymbol to fit")
        if isinstance(name, sp.Symbol) and name.is_commutative and not value.is_commutative:
            raise ValueError(f"{name} stands for a matrix, so it needs commutative=False")
        if isinstance(name, ENTRIES) and not (
            _is_pattern(name) and ex.with_private_dummies(value).has(*arguments(name))
        ):
            raise ValueError(
                f"`where` defines {family(name)} at every index, by a formula in that index; "
                f"to fix one entry write given=Eq({name}, {value})"
            )
    uses = {n: [m for m in definitions if mentions(value, m)] for n, value in definitions.items()}
    try:
        return list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        raise ValueError(f"{error.args[1]} are circular: state a recursion in `given`") from None


def _is_pattern(entry: sp.Expr) -> bool:
    """Say whether an entry's arguments are distinct symbols, as in pi[s, a] but not pi[0, a]."""
    args = arguments(entry)
    return all(isinstance(arg, sp.Symbol) for arg in args) and len(set(args)) == len(args)


def _projection(total: sp.Expr, value: sp.Expr, earlier: Pairs, sums: Pairs) -> sp.Tuple:
    """Return (x[k], formula): putting the formula for x[k] makes the sum equal the value.

    For that to hold at every value of another index, x must have that index too.
    """
    body, k, low, high = ex.outermost(total)
    needed, formulas = {k, *ex.indices(total, value)}, sp.Tuple(*[f for _, f in earlier])
    if body.is_positive and value.is_nonpositive:
        raise ValueError(f"the premises cannot hold: positive terms do not add up to {value}")

    def awkwardness(entry: sp.Expr) -> tuple[bool, bool, str]:
        signed = bool(entry.is_nonnegative) or str(family(entry)) in PROBABILITIES
        return mentions(formulas, entry), signed, str(entry)

    for entry in sorted(find(ENTRIES, body), key=awkwardness):
        if not (_is_pattern(entry) and needed <= set(arguments(entry))) or len(total.limits) > 1:
            continue
        x = sp.Dummy()
        slope = body.xreplace({entry: x}).diff(x)
        fresh = all(family(entry) != family(name) for name, _ in earlier)
        if fresh and not slope.has(x) and not mentions(sp.Tuple(slope, value), entry):
            if body == entry and value != 0:
                return sp.Tuple(entry, entry * value / total)
            if isinstance(total, sp.Sum):
                weight = sp.Sum(slope, (k, low, high))
                weight = next((v for t, v in sums if v != 0 and t.dummy_eq(weight)), weight)
                return sp.Tuple(entry, entry + (value - total) / weight)
    raise ValueError(
        f"cannot use the hypothesis on {total}: it must be linear in a new unknown that has all "
        "of its indices"
    )


def _solution(zero: sp.Expr, preferred: sp.Expr) -> sp.Tuple:
    """Solve zero = 0 for an unknown that has a plain number for its coefficient."""
    terms = zero.as_coefficients_dict()
    ranked = sorted(terms, key=sp.default_sort_key, reverse=True)
    ranked.sort(key=lambda x: (bool(x.is_integer), not (x - zero / terms[x]).is_positive))
    for unknown in [preferred, *ranked]:
        if isinstance(unknown, (sp.Symbol, sp.Derivative, *ENTRIES)) and unknown in terms:
            value = sp.expand(unknown - zero / terms[unknown])
            if not value.has(unknown):
                return sp.Tuple(unknown, value)
    advice = "the premises cannot hold" if zero.is_nonzero else "write it as unknown = value"
    raise ValueError(f"cannot use the hypothesis {zero} = 0: {advice}")
