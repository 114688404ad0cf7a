"""What `prove` and `refute` show, and what they refuse."""

import re
from pathlib import Path

import pytest
import sympy as sp
from IPython.core.interactiveshell import InteractiveShell
from sympy import Eq, Sum

from pgcourse.proofs import ProofFailed, prove, refute

x, y, Z = sp.symbols("x y Z", positive=True)
a, n = sp.Symbol("a", integer=True), sp.Symbol("n", integer=True, positive=True)
pi, r = sp.IndexedBase("pi"), sp.IndexedBase("r")
actions = (a, 0, n - 1)


def test_the_guide_runs(shown):
    guide = (Path(__file__).parents[2] / "docs/writing-proofs.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL))
    exec(code, {})
    assert len(shown) == code.count("prove(") + code.count("refute(")


def test_a_proof_is_shown_once_with_its_premises_and_scope(shown):
    premises = {"where": {Z: x + y, r[a]: a}, "given": Eq(x + y, 1)}
    assert prove("Title", Z, (x + y, "why"), (1, "since"), fixed="2 actions", **premises) is None
    [page] = shown
    assert r"| $\displaystyle = x + y$ | ✓ why |" in page
    assert "Here $Z = x + y$. Assuming $x + y = 1$." in page
    assert page.endswith("**Proved for a fixed size:** 2 actions.")


def test_only_the_first_wrong_step_is_shown_with_its_numbers(shown):
    with pytest.raises(ProofFailed) as failure:
        prove("T", x + x, (2 * x, "one"), (x**2, "two"), (0, "three"), general="any x")
    at = failure.value.comparison.point[x]
    assert f"step 2 is wrong. At x = {at}, the left side is {2 * at} and" in str(failure.value)
    assert "three" not in shown[0]
    assert "Proved" not in shown[0]


def test_undecided_is_neither_proved_nor_refuted(shown):
    left, right = sp.gamma(x + 1), x * sp.gamma(x)
    with pytest.raises(ProofFailed, match="could not decide"):
        prove("T", left, (right, "true, but beyond the rules"), general="any x")
    with pytest.raises(ProofFailed, match="could not decide"):
        refute("T", left, right)
    assert not any(sign in "".join(shown) for sign in ("✓", "Proved", "Refuted"))


def test_a_true_claim_cannot_be_refuted():
    with pytest.raises(ProofFailed, match="the claim is true"):
        refute("T", Sum(pi[a] * x, actions), x, given=Eq(Sum(pi[a], actions), 1))


def test_a_counterexample_meets_the_hypotheses():
    facts = [Eq(Sum(pi[a], actions), 1), Eq(Sum(pi[a] * r[a], actions), 0)]
    with pytest.raises(ProofFailed) as failure:
        prove("T", Sum(pi[a] * r[a] ** 2, actions), (0, "no"), given=facts, general="any n")
    found = failure.value.comparison
    p, v = ([found.point[base[i]] for i in range(found.point[n])] for base in (pi, r))
    assert sum(p) == 1
    assert sp.Matrix(p).dot(v) == 0
    assert sp.Matrix(p).dot([value**2 for value in v]) == found.left


def test_ipython_reports_a_failure_in_one_line(capsys):
    cell = """from pgcourse.proofs import prove
prove("Title", "x", ("2 * x", "a slip"), let="x", general="any x")"""
    assert not InteractiveShell().run_cell(cell).success
    printed = capsys.readouterr().out
    assert printed.count("is wrong") == 1
    assert "Traceback" not in printed


def test_shapes_that_differ_are_named():
    with pytest.raises(ProofFailed, match="the left side is 2 by 1, and the right is 1 by 1"):
        prove("T", [x, x], (x, "why"), general="any x")


def test_text_stays_text(shown):
    prove("<b>*T*", sp.Abs(a), (sp.Abs(-a), "a | b, $P(a|s) < 1$"), general="any a")
    assert "<" not in shown[0]
    assert [line.count("|") for line in shown[0].splitlines() if "|" in line] == [3, 3, 3]


@pytest.mark.parametrize(
    ("start", "options", "message"),
    [
        (sp.Symbol("x"), {}, "both called x"),
        (x, {"fixed": "2 actions"}, "give one of"),
        (x, {"where": {Z: y, y: Z}}, "circular"),
        (x, {"where": {r[n]: 0}}, "to fix one entry"),
        (x, {"where": {Z: sp.eye(2)}}, "MatrixSymbol"),
        (Sum(Z, actions), {"where": {Z: r[a]}}, "Z is tied to a"),
        (x, {"given": Eq(Sum(r[a] ** 2, actions), 1)}, "must be linear"),
        (x, {"given": [Eq(x, 1), Eq(x, 2)]}, "cannot use the hypothesis"),
        (sp.MatrixSymbol("M", n, n), {}, "commutative=False"),
    ],
)
def test_bad_input_is_named(start, options, message):
    with pytest.raises(ValueError, match=message):
        prove("T", start, (x, "why"), general="any x", **options)


def test_a_step_needs_a_reason():
    with pytest.raises(TypeError, match="reason"):
        prove("T", x, x, general="any x")


def test_a_wide_step_can_break_between_terms_and_not_inside_a_fraction(shown):
    wide = "(x + x**2 + x**3 + x**4 + x**5 + x**6) / 2 + x**2 * (1 + x + x**2 + x**3 + x**4 + x**5)"
    prove("T", wide, (wide, "the same"), let="x", general="any x")
    pieces = shown[0].splitlines()[4].split("$")[1::2]
    assert len(pieces) > 1
    assert all(piece.count("{") == piece.count("}") for piece in pieces)
