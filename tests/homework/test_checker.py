"""The checker, tested on exercises declared here. They double as examples for authors."""

import dataclasses
import inspect
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

import pgcourse as pg
from pgcourse.homework import (
    Construct,
    Debug,
    Derive,
    Implement,
    Mistake,
    Predict,
    Rejected,
    live_weights,
    numbers,
)

HELP = dict(hints=["First $G_t$.", "Second."], explanation="Because $x^2 \\ge 0$.")


def says(result, status, *words):
    assert result.status == status, result
    for word in words:
        assert word in result.message, result


# Implement: a function of arrays.


def reward_to_go(rewards: np.ndarray, gamma: float) -> np.ndarray:
    returns = np.zeros(len(rewards))
    following = 0.0
    for t in reversed(range(len(rewards))):
        returns[t] = following = rewards[t] + gamma * following
    return returns


def reward_cases(rng):
    for steps in (8, 5, 3, 2, 1):
        for gamma in (0.5, 1.0, 0.9):
            yield rng.integers(1, 6, steps), gamma
            yield rng.normal(size=steps).round(1), gamma


def discounts(rewards, gamma):
    return gamma ** np.arange(len(rewards))


TO_GO = Implement(
    "4.1",
    "Reward-to-go",
    "easy",
    5,
    answer=reward_to_go,
    cases=reward_cases,
    mistakes=[
        Mistake(
            "Discounts but never sums",
            "An action gets no credit for later rewards.",
            lambda r, g: discounts(r, g) * r,
        ),
        Mistake(
            "Sums the past",
            "An action cannot change what came before it.",
            lambda r, g: reward_to_go(r[::-1], g)[::-1],
        ),
        Mistake(
            "Leaves the result reversed",
            "The first action is credited with the last step's return.",
            lambda r, g: reward_to_go(r, g)[::-1],
        ),
        Mistake(
            "Starts one step late",
            "An action gets no credit for its own reward.",
            lambda r, g: np.append(reward_to_go(r, g)[1:], 0),
        ),
        Mistake(
            "Drops the last reward",
            "In many tasks that is the only reward.",
            lambda r, g: reward_to_go(np.append(r[:-1], 0), g),
        ),
        Mistake(
            "Result inherits the integer type",
            "Integer rewards make an integer array, which cuts off every fraction.",
            lambda r, g: truncating(r, g),
        ),
        Mistake(
            "Discounts from time 0",
            "That is γᵗG_t, the right weight but not the return.",
            lambda r, g: discounts(r, g) * reward_to_go(r, g),
        ),
    ],
    **HELP,
)


def truncating(rewards, gamma):
    returns, following = np.zeros_like(rewards), 0
    for t in reversed(range(len(rewards))):
        returns[t] = following = rewards[t] + gamma * following
    return returns


def sums(span, power):
    return lambda r, g: [
        sum(g ** power(t, k) * r[k] for k in span(t, len(r))) for t in range(len(r))
    ]


@pytest.mark.parametrize(
    ("function", "gives", "name"),
    [
        (sums(lambda t, n: [t], lambda t, k: k), [1, 1, 0.75], "Discounts but never sums"),
        (sums(lambda t, n: range(t + 1), lambda t, k: t - k), [1, 2.5, 4.25], "Sums the past"),
        (lambda r, g: list(reward_to_go(r, g))[::-1], [3, 3.5, 2.75], "Leaves the result reversed"),
        (
            sums(lambda t, n: range(t + 1, n), lambda t, k: k - t - 1),
            [3.5, 3, 0],
            "Starts one step late",
        ),
        (
            sums(lambda t, n: range(t, n - 1), lambda t, k: k - t),
            [2, 2, 0],
            "Drops the last reward",
        ),
        (
            lambda r, g: reward_to_go(r, g).astype(r.dtype),
            [2, 3, 3],
            "Result inherits the integer type",
        ),
        (sums(range, lambda t, k: k), [2.75, 1.75, 0.75], "Discounts from time 0"),
    ],
)
def test_mistakes_are_named_by_what_they_do(function, gives, name):
    assert list(function(np.array([1, 2, 3]), 0.5)) == gives
    assert TO_GO.check(function).mistake == name


@pytest.mark.parametrize("container", [list, tuple, np.array, np.float32])
def test_a_right_function_passes_whatever_holds_its_numbers(container):
    says(TO_GO.check(lambda r, g: container(sums(range, lambda t, k: k - t)(r, g))), "correct")


def test_an_unknown_mistake_gets_the_smallest_failing_input():
    result = TO_GO.check(lambda r, g: reward_to_go(r, g) + (len(r) >= 3))
    rewards = next(r for r, _ in reward_cases(np.random.default_rng(0)) if len(r) == 3)
    expected = reward_to_go(rewards, 0.5)
    says(
        result,
        "incorrect",
        f"rewards = {rewards.tolist()}\n  gamma = 0.5",
        f"expected: {expected.tolist()}\ngot:      {(expected + 1).tolist()}",
    )
    assert result.mistake is None


def test_agreeing_with_a_mistake_on_small_inputs_only_is_not_that_mistake():
    result = TO_GO.check(lambda r, g: reward_to_go(r, g)[::-1] + (len(r) == 8))
    assert (result.status, result.mistake) == ("incorrect", None)


def test_two_mistakes_at_once_get_evidence_and_no_guess_at_a_name():
    result = TO_GO.check(lambda r, g: truncating(r, g)[::-1])
    says(result, "incorrect", "Smallest input that fails", "expected")
    assert result.mistake is None


def forgets_to_return(rewards, gamma):
    reward_to_go(rewards, gamma)


def runs_off_the_end(rewards, gamma):
    return np.asarray([rewards[t + 1] for t in range(len(rewards))])


def overwrites(rewards, gamma):
    returns = reward_to_go(rewards, gamma)
    rewards[:] = 0
    return returns


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (forgets_to_return, "forget to return"),
        (lambda r, g: None, "forget to return"),
        (runs_off_the_end, "rewards[t + 1] for t in"),
        (lambda r, g: np.stack([r, [1, 2, 3]]), "np.stack([r, [1, 2, 3]])"),
        (overwrites, "It changed rewards"),
        (lambda r, g: reward_to_go(r, g)[:, None], "shape (1,), but is an array of shape (1, 1)"),
        (lambda r, g: reward_to_go(r, g)[0], "but is a single number"),
        (lambda r, g: reward_to_go(r, g) * 0 / 0, "NaN"),
        (lambda r, g: reversed(reward_to_go(r, g)), "a reversed object"),
        (lambda r, g: reward_to_go(r, g).astype(str), "should be real numbers"),
        (lambda r, g: reward_to_go(r, g) + 1j, "should be real numbers"),
        (lambda r, g: [None] * len(r), "should be real numbers"),
        (lambda rewards: rewards, "takes 1 positional argument but 2 were given"),
        (lambda r, g: sys.exit(3), "SystemExit: 3"),
        (np.array([2.75, 3.5, 3]), "Pass the function itself"),
    ],
)
def test_slips_are_explained_without_a_path(answer, words):
    result = TO_GO.check(answer)
    says(result, "incorrect", words)
    assert ".py" not in result.message and "0x" not in result.message
    says(TO_GO.check(reward_to_go), "correct")


def test_right_results_from_an_altered_argument_are_not_taken_for_a_slip():
    assert TO_GO.check(overwrites).mistake == "Alters its input"


def test_a_value_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    says(TO_GO.check(loop), "incorrect")
    says(TO_GO.check(lambda r, g: loop), "incorrect")


def test_printing_and_warnings_are_contained(capsys, recwarn):
    def chatty(rewards, gamma):
        print("thinking " * 10_000)
        np.log(np.zeros(1))
        return -rewards

    result = TO_GO.check(chatty)
    says(result, "incorrect", "printed:  thinking")
    assert len(result.message) < 1000
    assert capsys.readouterr() == ("", "") and not recwarn


def test_an_interrupt_interrupts_and_restores_printing():
    def interrupted(rewards, gamma):
        raise KeyboardInterrupt

    before = sys.stdout
    with pytest.raises(KeyboardInterrupt):
        TO_GO.check(interrupted)
    assert sys.stdout is before


def stub(rewards, gamma):
    """A docstring is not an attempt."""
    ...


def scaffold(rewards, gamma):
    returns = np.zeros(len(rewards))
    for t in range(len(rewards)):
        returns[t] = ...
    return returns


def unwritten(rewards, gamma):
    raise NotImplementedError


def passes(rewards, gamma):
    pass


@pytest.mark.parametrize(
    "answer", [..., stub, scaffold, unwritten, passes, lambda r, g: ..., lambda r, g: (r, ...)]
)
def test_an_unfinished_function_is_not_attempted(answer):
    says(TO_GO.check(answer), "not attempted")


def test_a_stub_is_recognised_without_its_source():
    namespace = {}
    exec("def stub(r, g):\n    'Doc.'\n    ...\ndef real(r, g):\n    r = r * g", namespace)
    says(TO_GO.check(namespace["stub"]), "not attempted")
    says(TO_GO.check(namespace["real"]), "incorrect", "forget to return")
    exec("def constant(r, g):\n    return 0", namespace)
    says(TO_GO.check(namespace["constant"]), "incorrect")


def test_a_leftover_ellipsis_beside_an_answer_is_an_attempt():
    def backwards(rewards, gamma):
        ...
        return reward_to_go(rewards, gamma)[::-1]

    assert TO_GO.check(backwards).mistake == "Leaves the result reversed"


def test_an_ellipsis_in_an_index_is_an_attempt():
    def backwards(rewards, gamma):
        return reward_to_go(rewards, gamma)[..., ::-1]

    assert TO_GO.check(backwards).mistake == "Leaves the result reversed"


def test_a_fault_in_the_exercise_is_not_blamed_on_the_learner():
    task = Implement("4.9", "", "easy", 1, answer=runs_off_the_end, cases=reward_cases, **HELP)
    with pytest.raises(IndexError):
        task.check(reward_to_go)


# Implement: several results, and mistakes that give NaN or raise.


def softmax_and_best(logits):
    weights = np.exp(logits - logits.max())
    return weights / weights.sum(), logits.argmax()


SOFTMAX = Implement(
    "2.1",
    "Softmax",
    "easy",
    5,
    answer=softmax_and_best,
    cases=lambda rng: [rng.normal(size=3).round(1), np.array([0, 1000.0, 0, 0])],
    mistakes=[
        Mistake("Overflow", "e¹⁰⁰⁰ is inf.", lambda h: (np.exp(h) / np.exp(h).sum(), h.argmax())),
        Mistake("Wrong axis", "There is only one.", lambda h: h.sum(axis=1)),
    ],
    **HELP,
)


def test_tuples_nan_and_exceptions_are_all_behaviour():
    says(SOFTMAX.check(lambda h: list(softmax_and_best(h))), "correct")
    says(SOFTMAX.check(lambda h: softmax_and_best(h)[0]), "incorrect", "a tuple of 2")
    says(SOFTMAX.check(lambda h: (softmax_and_best(h)[0], [0, 0])), "incorrect", "Value 2 of the 2")
    says(SOFTMAX.check(lambda h: (softmax_and_best(h)[0], np.array([h.argmax()]))), "correct")
    naive = SOFTMAX.check(lambda h: (np.e**h / sum(np.e**h), np.argmax(h)))
    says(naive, "incorrect", "1000.0", "nan", "Overflow")
    assert SOFTMAX.check(lambda h: h.max(axis=1)).mistake == "Wrong axis"
    assert SOFTMAX.check(lambda h: h[9]).mistake is None


# Implement: a sampler, judged statistically.

DRAWS = 1000


def sample(probabilities, rng):
    return np.searchsorted(np.cumsum(probabilities), rng.random())


def frequencies(sampler, probabilities, rng):
    draws = numbers([sampler(probabilities, rng) for _ in range(DRAWS)], "The draws", (DRAWS,))
    return [np.mean(draws == action) for action in range(len(probabilities))]


def within_noise(got, expected, probabilities, rng):
    error = np.sqrt(2 * probabilities * (1 - probabilities) / DRAWS)
    if (np.abs(got - expected) > 5 * error).any():
        return "The frequencies are more than five standard errors out."


SAMPLER = Implement(
    "2.2",
    "Sample an action",
    "easy",
    5,
    answer=sample,
    cases=lambda rng: [(np.array(p), rng) for p in ([0.3, 0.7], [0.5, 0.1, 0.4])],
    observe=frequencies,
    observed=f"how often each action comes up in {DRAWS} draws",
    judge=within_noise,
    mistakes=[
        Mistake("Takes the argmax", "It never explores.", lambda p, rng: p.argmax()),
        Mistake("Ignores the policy", "It never learns.", lambda p, rng: rng.integers(len(p))),
    ],
    **HELP,
)


def test_a_sampler_is_judged_by_its_distribution():
    says(SAMPLER.check(lambda p, rng: np.argmax(np.log(p) + rng.gumbel(size=len(p)))), "correct")
    greedy = SAMPLER.check(lambda p, rng: np.argsort(p)[-1])
    says(greedy, "incorrect", "argmax", "standard errors", "rng = a seeded random generator")
    uniform = SAMPLER.check(lambda p, rng: int(rng.random() * len(p)))
    assert uniform.mistake == "Ignores the policy"
    says(SAMPLER.check(stub), "not attempted")


# Debug: an estimator, compared on live steps only.


def weights(episodes):
    return episodes.discounts * [reward_to_go(row, episodes.gamma) for row in episodes.rewards]


def without_outer_discount(episodes):
    return np.array([reward_to_go(row, episodes.gamma) for row in episodes.rewards])


def episode_cases(rng):
    for lengths in ([1], [2], [2, 1], [1, 3, 2]):
        alive = np.arange(max(lengths)) < np.array(lengths)[:, None]
        zeros = np.zeros(alive.shape, int)
        yield pg.Episodes(zeros, zeros, rng.integers(1, 5, alive.shape), alive, gamma=0.5)


MEND = Debug(
    "4.2",
    "A missing factor",
    "medium",
    10,
    answer=weights,
    bug=Mistake("No outer discount", "Late steps count too much.", without_outer_discount),
    cases=episode_cases,
    observe=live_weights,
    mistakes=[Mistake("Discounts twice", "Late steps fade.", lambda e: e.discounts * weights(e))],
    **HELP,
)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("", "", "not attempted"),
        ("    return", '    "Doc."\n\n    # Hmm.\n    return', "not attempted"),
        ("(row, episodes.gamma) for", "(\n row ,\n episodes.gamma,\n)\n for", "not attempted"),
        ("row", "rewards", "incorrect"),
        ("np.array", "np.asarray", "incorrect"),
        ("(row,", "(1 * row,", "incorrect"),
        ("    return", "    print(episodes.gamma)\n    return", "incorrect"),
    ],
)
def test_the_planted_bug_is_named_once_the_starter_is_edited(old, new, status):
    namespace = {"reward_to_go": reward_to_go}
    source = inspect.getsource(without_outer_discount).replace(old, new)
    exec(f"import numpy as np\n{source}", namespace)
    result = MEND.check(namespace["without_outer_discount"])
    says(result, status, "bug is still there", "episodes = Episodes", "expected", "got")
    assert result.mistake == ("No outer discount" if status == "incorrect" else None)


def test_a_bug_with_no_name_shows_only_its_symptom():
    task = dataclasses.replace(MEND, bug=without_outer_discount, mistakes=[])
    result = task.check(lambda e: weights(e) / e.discounts)
    says(result, "not attempted", "bug is still there", "expected")
    assert result.mistake is None
    says(task.check(lambda e: weights(e) * e.discounts), "incorrect")
    says(task.check(weights), "correct")


def test_another_bug_is_not_taken_for_the_planted_one():
    assert MEND.check(lambda e: weights(e) * e.discounts).mistake == "Discounts twice"
    says(MEND.check(lambda e: -weights(e)), "incorrect")


def test_padding_is_ignored_but_nothing_is_broadcast():
    says(MEND.check(lambda e: np.where(e.alive, weights(e), np.nan)), "correct")
    says(MEND.check(lambda e: weights(e)[0]), "incorrect", "have shape (1,)")


# Derive.

p = sp.Symbol("p", positive=True)
b = sp.Symbol("b", real=True)

VARIANCE = Derive(
    "5.1",
    "A variance",
    "medium",
    10,
    answer=p * (1 - p) * b**2 / 2 + p / 3,
    symbols=[p, b],
    mistakes=[Mistake("No square", "Variance is in squared units.", p * (1 - p) * b / 2 + p / 3)],
    **HELP,
)
own_p, own_b = sp.symbols("p b")


@pytest.mark.parametrize(
    "answer",
    [
        (3 * b**2 * p - 3 * b**2 * p**2 + 2 * p) / 6,
        0.5 * own_p * (1 - own_p) * own_b**2 + (1 / 3) * own_p,
        p * (1 - own_p) * b**2.0 / 2 + own_p / 3,
        "p*(1-p)*b^2/2 + p/3",
        [VARIANCE.answer],
    ],
)
def test_any_form_of_the_formula_passes(answer):
    says(VARIANCE.check(answer), "correct")


def test_a_wrong_formula_is_refuted_by_numbers_that_really_differ():
    answer = own_p / 3 + 0.5 * own_b * (own_p - own_p**2)
    result = VARIANCE.check(answer)
    rows = dict(line.split(":", 1) for line in result.evidence.splitlines())
    point = dict(pair.strip().split(" = ") for pair in rows["at"].split(","))
    assert result.mistake == "No square"
    assert float(rows["got"]) == pytest.approx(float(answer.subs(point)), rel=1e-5)
    right = VARIANCE.answer.subs({p: point["p"], b: point["b"]})
    assert float(rows["expected"]) == pytest.approx(float(right), rel=1e-5)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (p * sp.Symbol("q"), "uses q, but may use only p, b"),
        (sp.Eq(b, p), "an equation"),
        ([p, b], "one expression, but is a list of 2"),
        (p / 0, "undefined"),
        (None, "SymPy expression"),
        (lambda p: p, "SymPy expression"),
        (0, "wrong value"),
        (VARIANCE.answer + 1e-9, "wrong value"),
    ],
)
def test_other_formulas_are_explained(answer, words):
    says(VARIANCE.check(answer), "incorrect", words)


def test_a_constant_may_be_a_float_and_is_not_given_away():
    task = Derive("0.1", "Best p", "easy", 5, answer=2 - sp.sqrt(2), **HELP)
    says(task.check(2 - 2**0.5), "correct")
    result = task.check(0.5)
    says(result, "incorrect")
    assert "0.58" not in result.message and "sqrt(2)" not in result.message
    says(task.check(0.5858), "incorrect", "exact")


def test_a_form_that_cannot_be_proved_passes_only_if_it_agrees_numerically():
    task = Derive("2.4", "Logit", "easy", 5, answer=sp.log(p / (1 - p)), symbols=[p], **HELP)
    says(task.check(sp.log(p) - sp.log(1 - p)), "correct")
    says(task.check(sp.Piecewise((0, sp.Eq(p, 1)), (task.answer, True))), "correct")
    says(task.check(sp.Piecewise((0, p < 0.5), (task.answer, True))), "incorrect")
    says(task.check(sp.log(p) - sp.log(p - 1)), "incorrect")


def test_rounding_and_commas_in_a_formula_are_explained():
    says(VARIANCE.check(p * (1 - p) * b**2 / 2 + 0.333 * p), "incorrect", "rounded")
    says(VARIANCE.check((0, 5 * p)), "incorrect", "comma")
    assert "rounded" not in VARIANCE.check(0.5 * p).message


def test_vectors_may_be_lists_or_matrices():
    task = Derive("2.3", "Score", "easy", 5, answer=sp.Matrix([1 - p, -p]), symbols=[p], **HELP)
    says(task.check((1 - own_p, -own_p)), "correct")
    says(task.check(sp.Matrix([[1 - p, p]])), "incorrect", "Entry [1]")
    says(task.check([1 - p, ...]), "not attempted")


# Predict.


def shrinkage():
    return 1 - Fraction(3, 4)


NUMBER = Predict(
    "5.2",
    "A number",
    "easy",
    2,
    answer=shrinkage,
    mistakes=[Mistake("The share that is kept", "The question asks what is lost.", 0.75)],
    **HELP,
)
CHOICE = Predict(
    "5.3",
    "A choice",
    "easy",
    2,
    answer="B",
    mistakes=[Mistake("Noise is not bias", "The mean stays.", "A"), Mistake("No", "Wider.", "C")],
    **HELP,
)


@pytest.mark.parametrize(
    "answer",
    [0.25, 0.2501, Fraction(1, 4), sp.S(1) / 4, " 1 / 4 ", "25%", np.float32(0.25), np.ones(1) / 4],
)
def test_a_number_may_be_typed_any_way(answer):
    says(NUMBER.check(answer), "correct", "Because")


@pytest.mark.parametrize("answer", [0.26, "3/4", 0, True, "1/0", p, np.nan, [0.25, 0.25], "B"])
def test_a_wrong_number_does_not_reveal_the_right_one(answer):
    result = NUMBER.check(answer)
    says(result, "incorrect")
    assert "0.25" not in result.message and "Because" not in result.message
    assert (result.mistake is not None) == (answer == "3/4")


@pytest.mark.parametrize("answer", [(48, 975), (0, 25), (1, 234.5), "48,975", "0,25", " 1,000,000"])
def test_a_comma_in_a_number_is_explained(answer):
    says(NUMBER.check(answer), "incorrect", "comma")
    says(NUMBER.check(48, 975), "incorrect", "comma")


@pytest.mark.parametrize(
    ("precision", "right", "close"),
    [
        ({"decimals": 3}, [1.667, 1.6667, 5 / 3], [1.66, 1.67, 1.666, 1.7]),
        ({}, [1.67, 1.666], [1.66, 1.7]),
        ({"tolerance": 0.05}, [1.7, 1.62], [1.6]),
    ],
)
def test_a_number_is_held_to_the_precision_asked_for(precision, right, close):
    task = Predict("1.3", "Visits", "easy", 1, answer=5 / 3, **precision, **HELP)
    assert all(map(task.passes, right))
    for answer in close:
        says(task.check(answer), "incorrect", "rounded")


def test_choices():
    for answer in ("B", "b", " (b) ", "B."):
        says(CHOICE.check(answer), "correct", "Because")
    says(CHOICE.check("a"), "incorrect", "Noise is not bias. The mean stays.")
    for answer in ("D", "AB", 2, ["A", "B"]):
        says(CHOICE.check(answer), "incorrect", 'one of "A", "B", "C"')
    says(CHOICE.check(...), "not attempted")


# Construct.


def mean_beats_median(example):
    rewards = numbers(example["rewards"], "rewards", (None,))
    if len(rewards) < 3:
        raise Rejected("Give at least three rewards.")
    mean, median = rewards.mean(), np.median(rewards)
    return mean > median + 1e-6, f"The mean is {mean:g} and the median is {median:g}."


SKEWED = Construct(
    "6.1", "Skew", "easy", 5, answer={"rewards": [0, 0, 3]}, validate=mean_beats_median, **HELP
)


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        ({"rewards": np.array([1, 2, 3, 10])}, "correct", "mean is 4 and the median is 2.5"),
        ({"rewards": (1, 2, 3)}, "incorrect", "mean is 2 and the median is 2"),
        ({"rewards": [0, 1]}, "incorrect", "at least three"),
        ({"rewards": [0, 0, np.inf]}, "incorrect", "finite"),
        ({"rewards": [[0, 0], [3]]}, "incorrect", "rows of equal length"),
        ({"reward": [0, 0, 3]}, "incorrect", "KeyError: 'rewards'"),
        ({"rewards": [0, ..., 3]}, "not attempted", "..."),
        ({"rewards": stub}, "not attempted", "..."),
    ],
)
def test_counterexamples(answer, status, words):
    says(SKEWED.check(answer), status, words)


# Implement: an estimator, judged by its exact mean, so that any unbiased one passes.


def problem_cases(rng):
    for steps in (1, 2, 3):
        mdp = pg.problems.sequence(lambda taken: 1 + sum(taken), steps, gamma=0.5)
        yield mdp, pg.SoftmaxPolicy.blind(mdp), rng.normal(size=2).round(1)


UNBIASED = Implement(
    "4.3",
    "Any unbiased estimator",
    "hard",
    15,
    answer=weights,
    cases=problem_cases,
    observe=lambda f, mdp, policy, theta: pg.exact.moments(mdp, policy, theta, f).mean,
    observed="the exact mean of the estimate",
    mistakes=[Mistake("No outer discount", "Late steps count too much.", without_outer_discount)],
    **HELP,
)


def test_an_estimator_is_judged_by_its_exact_mean():
    says(UNBIASED.check(pg.estimators.total_return), "correct")
    result = UNBIASED.check(lambda e: pg.returns_to_go(e.rewards, e.gamma) - 7)
    says(result, "incorrect", "No outer discount", "mdp = MDP", ".horizon = 2", "exact mean")
    says(UNBIASED.check(lambda e: ...), "not attempted")
    says(UNBIASED.check(lambda e: None), "incorrect", "forget to return")


def test_a_changed_argument_is_shown_as_the_learners_function_saw_it():
    def running_total(step, values):
        memory = np.zeros(1)
        for value in values:
            memory = step(memory, value)
        return memory

    def in_place(total, value):
        total += value
        return total

    exercise = Implement(
        "9.1",
        "Add",
        "easy",
        1,
        answer=lambda memory, value: memory + value,
        cases=lambda rng: [[3.0, 4.0]],
        observe=running_total,
        **HELP,
    )
    result = exercise.check(in_place)
    says(result, "incorrect", "It changed memory\n  from [0.0]\n  to   [3.0]")
    assert "values" not in result.message


def test_episodes_that_were_built_with_scores_are_shown_with_them():
    def total(episodes):
        return episodes.scores.sum()

    batch = pg.Episodes([[0]], [[0]], [[1]], scores=[[[0.5]]])
    exercise = Implement("9.2", "Sum", "easy", 1, answer=total, cases=lambda rng: [batch], **HELP)
    says(exercise.check(lambda episodes: -1), "incorrect", ".scores = [[[0.5]]]")


def test_reading_the_scores_of_played_episodes_does_not_alter_them():
    def played(rng):
        mdp = pg.problems.sequence(sum, 2)
        yield pg.exact.enumerate_episodes(mdp, pg.SoftmaxPolicy.coin(mdp), [0.0])[0]

    exercise = Implement("9.3", "Zero", "easy", 1, answer=lambda e: 0, cases=played, **HELP)
    says(exercise.check(lambda e: 0 * e.scores.sum() * e.log_probs.sum()), "correct")
