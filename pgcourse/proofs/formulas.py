"""Read a formula written as text into its meaning and its LaTeX, both from one syntax tree.

SymPy reorders and cancels as it builds an expression. The tree keeps what the author wrote.
"""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy as sp

from pgcourse.proofs.expressions import Ranges, arguments, family
from pgcourse.proofs.latex import Binds, Written, arithmetic, brackets, prefixed, spell

CONSTANTS = {"PI": sp.pi, "oo": sp.oo}
FUNCTIONS = {"tanh": sp.tanh, "abs": sp.Abs, "sign": sp.sign, "max": sp.Max, "min": sp.Min}
FUNCTIONS["sigmoid"] = lambda x: 1 / (1 + sp.exp(-x))
BIG_SIGNS = {"Sum": (sp.Sum, r"\sum"), "Product": (sp.Product, r"\prod")}


def parse(text: str) -> ast.expr:
    """Return the syntax tree of a formula. No text is ever run."""
    try:
        return ast.parse(" ".join(text.split()), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"cannot read {text!r} as Python arithmetic: {error.msg}") from None


def listed(*nodes: ast.expr) -> list[ast.expr]:
    """Return the items of `x | s, a`, however they are separated."""
    match nodes:
        case [ast.Tuple(items)]:
            return listed(*items)
        case [ast.BinOp(left, ast.BitOr(), right)]:
            return [left, right]
        case [item]:
            return [item]
    return [item for node in nodes for item in listed(node)]


@dataclass
class Reader:
    """The names that formulas may use: `names["R"]` is R[tau] if R was declared as R(tau)."""

    latex: Mapping[str, str]
    names: dict[str, sp.Expr] = field(default_factory=dict)
    ranges: Ranges = field(default_factory=dict)
    drawn: dict[sp.Symbol, sp.Expr] = field(default_factory=dict)  # an index, and its probability

    def read(self, node: ast.expr) -> Written:
        """Return what a piece of a formula means, and how it is typeset."""
        match node:
            case ast.Constant(number) if type(number) in (int, float):
                return Written(sp.Rational(str(number)), str(number))
            case ast.Name(name) if name in CONSTANTS:
                return Written(CONSTANTS[name], sp.latex(CONSTANTS[name]))
            case ast.UnaryOp(ast.USub(), operand):
                x = self.read(operand)
                return Written(-x.value, f"-{x.within(Binds.OPEN)}", Binds.NEGATIVE)
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow(), right):
                return arithmetic(self.read(left), node.op, self.read(right))
            case ast.Subscript(ast.Name("E" | "Var" | "Cov" as kind), inside):
                return self._average(kind, inside)
            case ast.Name(name):
                return self._entry(name, [])
            case ast.Subscript(ast.Name(name), inside):
                return self._entry(name, [inside], subscript=True)
            case ast.Call(ast.Name(name), args, []) if name in self.names:
                return self._entry(name, args)
            case ast.Call(ast.Name(name), [body, over], []) if name in (*BIG_SIGNS, "Integral"):
                return self._total(name, self.read(body), [self.read(x) for x in listed(over)])
            case ast.Call(ast.Name(name), args, []):
                return self._call(name, [self.read(arg) for arg in args])
        raise ValueError(f"cannot read {ast.unparse(node)!r}: use + - * / ** and declared names")

    def _entry(self, name: str, nodes: list[ast.expr], subscript: bool = False) -> Written:
        """Read R, R(tau) or R[tau]. Arguments that are left out are the declared ones."""
        if name not in self.names:
            raise ValueError(f"{name} is not declared: add it to `let`, with what it depends on")
        value, latex = self.names[name], self.latex.get(name) or spell(name)
        declared, args = arguments(value), [self.read(item) for item in listed(*nodes)]
        if len(args) > len(declared):
            raise ValueError(f"{name} has too many arguments: it was declared as {value}")
        every = [*args, *[Written(x, spell(str(x))) for x in declared[len(args) :]]]
        if values := tuple(arg.value for arg in every):
            value = value.base[values] if isinstance(value, sp.Indexed) else family(value)(*values)
        binds = Binds.PREFIX if re.search(r"[ ^]", latex) else Binds.ATOM
        if "#" in latex:
            return Written(value, re.sub(r"#(\d)", lambda m: every[int(m[1]) - 1].latex, latex))
        if not args:
            return Written(value, latex, binds)
        if subscript:
            latex = f"{{{latex}}}" if "_" in latex else latex
            between = "" if all(len(arg.latex) == 1 for arg in args) else ","
            return Written(value, f"{latex}_{{{between.join(x.latex for x in args)}}}", binds)
        return Written(value, f"{latex}({self._list(nodes)})", binds)

    def _list(self, nodes: list[ast.expr]) -> str:
        groups = [[self.read(item).latex for item in listed(node)] for node in nodes]
        return ", ".join(r" \mid ".join(group) for group in groups)

    def _average(self, kind: str, inside: ast.expr) -> Written:
        """Read E[x], Var[x] or Cov[x, y], each with any conditions after a bar."""
        items, count = [self.read(item).value for item in listed(inside)], 1 + (kind == "Cov")
        if len(items) < count or (len(items) > count and "|" not in ast.unparse(inside)):
            raise ValueError("write E[x], Var[x] or Cov[x, y], with any conditions after a |")
        x, y, known = items[0], items[count - 1], items[count:]
        value = self._mean(x, known)
        if kind != "E":
            value = self._mean(x * y, known) - value * self._mean(y, known)
        text = self._list(inside.elts if isinstance(inside, ast.Tuple) else [inside])
        sign, pair = (r"\mathbb{E}", "[]") if kind == "E" else (spell(kind), "()")
        return Written(value, sign + brackets(text, pair), Binds.CLOSED)

    def _mean(self, x: sp.Expr, known: list[sp.Expr]) -> sp.Expr:
        if not self.drawn:
            raise ValueError('nothing is random: add a distribution to `let`, as "tau ~ P(tau)"')
        unknown = self.drawn.keys() - set(known)
        if any(self.drawn.get(k, k).free_symbols & unknown for k in known):
            raise ValueError("condition on drawn indices only, and on all that they depend on")
        for index, chance in reversed(self.drawn.items()):
            if index in unknown & x.free_symbols:
                x = sp.Sum(chance * x, (index, *self.ranges[index]))
        return x

    def _total(self, name: str, body: Written, over: list[Written]) -> Written:
        """Read Sum(x, a), over the declared range of a, or Sum(x, (k, first, last))."""
        index, *ends = over
        if len(ends) != 2 and (ends or index.value not in self.ranges):
            raise ValueError(f"{name} runs over an index with a range, or over (k, first, last)")
        limits = (index.value, *([end.value for end in ends] or self.ranges[index.value]))
        if name == "Integral":
            latex = rf"\int {body.within(Binds.OPEN)}\, d{index.latex}"
            if ends and limits[1:] != (-sp.oo, sp.oo):
                latex = rf"\int_{{{ends[0].latex}}}^{{{ends[1].latex}}}{latex[4:]}"
            return Written(sp.Integral(body.value, limits), latex, Binds.OPEN)
        binder, sign = BIG_SIGNS[name]
        sign += f"_{{{index.latex}" + (f"={ends[0].latex}}}^{{{ends[1].latex}}}" if ends else "}")
        return Written(binder(body.value, limits), f"{sign} {body.within(Binds.OPEN)}", Binds.OPEN)

    def _call(self, name: str, args: list[Written]) -> Written:
        match name, args:
            case "grad", [x]:
                return prefixed(
                    sp.Derivative(x.value, self._entry("theta", []).value), r"\nabla", x
                )
            case "diff", [x, by]:
                value, below = sp.Derivative(x.value, by.value), rf"{{\partial {by.latex}}}"
                if x.binds >= Binds.PREFIX:
                    return Written(value, rf"\frac{{\partial {x.latex}}}{below}", Binds.CLOSED)
                return prefixed(value, rf"\frac{{\partial}}{below}", x)
            case "at", [x, variable, point]:
                latex = brackets(x.latex, "[]") + f"_{{{variable.latex}={point.latex}}}"
                return Written(sp.Subs(x.value, variable.value, point.value), latex, Binds.CLOSED)
            case "log", [x]:
                return prefixed(sp.log(x.value), r"\log", x)
            case "exp", [x]:
                tall = r"\frac" in x.latex
                latex = r"\exp" + brackets(x.latex) if tall else f"e^{{{x.latex}}}"
                return Written(sp.exp(x.value), latex, Binds.POWER)
            case "sqrt", [x]:
                return Written(sp.sqrt(x.value), rf"\sqrt{{{x.latex}}}", Binds.CLOSED)
            case "KroneckerDelta", [i, j]:
                between = "" if len(i.latex + j.latex) == 2 else ","
                latex = rf"\delta_{{{i.latex}{between}{j.latex}}}"
                return Written(sp.KroneckerDelta(i.value, j.value), latex)
            case _ if name in FUNCTIONS:
                latex = rf"\operatorname{{{name}}}" + brackets(", ".join(x.latex for x in args))
                return Written(FUNCTIONS[name](*[x.value for x in args]), latex)
        raise ValueError(f"{name} is not declared in `let`, nor a function of {len(args)} values")
