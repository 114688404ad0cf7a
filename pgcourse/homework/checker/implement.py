"""Exercises whose answer is a function, judged by what it does on generated inputs."""

import copy
import inspect
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial, wraps

import numpy as np

from pgcourse._support.quoting import PRINT_LIMIT, explain, quietly, shorten
from pgcourse.episodes import Episodes
from pgcourse.homework.checker import values
from pgcourse.homework.checker.feedback import Result
from pgcourse.homework.checker.slips import slip_in_numbers
from pgcourse.homework.checker.starters import placeholder, words
from pgcourse.homework.checker.task import Mistake, Task
from pgcourse.homework.checker.values import Rejected, describe, labelled, numbers

_ALTERS_ITS_INPUT = Mistake(
    "Alters its input",
    "The caller still needs those numbers. Work on a copy: `x = x - 1` makes a new array, "
    "while `x -= 1` and `x[0] = 1` overwrite the caller's.",
    None,
)


def live_weights(estimator: Callable, episodes: Episodes, *rest: object) -> np.ndarray:
    """Return an estimator's weights with the padding zeroed. (N, 1) is one weight an episode."""
    weights = numbers(estimator(episodes, *rest), "The weights", finite=False)
    count, steps = episodes.alive.shape
    if weights.shape not in ((count, steps), (count, 1)):
        raise Rejected(
            f"The weights should have shape (N, T) = {(count, steps)}, or (N, 1) for one weight "
            f"an episode, but have shape {weights.shape}."
        )
    return np.where(episodes.alive, weights, 0.0)


@dataclass
class Outcome:
    """What a function did on one case."""

    value: object = None
    error: BaseException | None = None
    altered: str = ""  # an account of an argument that it changed
    printed: str = ""


@dataclass(repr=False, eq=False, kw_only=True)
class Implement(Task):
    """Write a function."""

    kind = "implement"

    cases: Callable[[np.random.Generator], Iterable[object]]
    observe: Callable | None = None
    observed: str = ""
    judge: Callable[..., str | None] | None = None
    tolerance: float = 1e-6

    @cached_property
    def inputs(self) -> list[tuple]:
        """The arguments that an answer is tried on, smallest first."""
        cases = [c if isinstance(c, tuple) else (c,) for c in self.cases(np.random.default_rng(0))]
        return sorted(cases, key=lambda case: len(values.contents(case)))

    @cached_property
    def _expected(self) -> list[Outcome]:
        outcomes = [self._run(self.answer, case) for case in self.inputs]
        for outcome in outcomes:
            if outcome.error is not None:
                raise outcome.error
        return outcomes

    def _judge(self, answer: object) -> Result:
        if not callable(answer):
            name = self.answer.__name__
            raise Rejected(
                f"Pass the function itself, as in check({name}), not a result such as "
                f"check({name}(…)). You passed {describe(answer)}."
            )
        outcomes = [self._run(answer, case) for case in self.inputs]
        if any(isinstance(outcome.error, NotImplementedError) for outcome in outcomes):
            return self._not_attempted()
        for case, got, expected in zip(self.inputs, outcomes, self._expected, strict=True):
            if fault := self._fault(case, got, expected):
                if line := placeholder(answer):
                    return self._not_attempted("" if line == "..." else f"Still to do: {line}")
                mistake = self._recognise(outcomes)
                if not (mistake or self.judge or self.observed):
                    results = [outcome.value for outcome in outcomes]
                    mistake = slip_in_numbers(results, [due.value for due in self._expected])
                return self._incorrect(fault, self._evidence(case, got, expected), mistake)
        for got, expected in zip(outcomes, self._expected, strict=True):
            if got.altered and not expected.altered:
                fault = "The results are right, but your function changed an argument."
                mistake = self._recognise(outcomes) or _ALTERS_ITS_INPUT
                return self._incorrect(fault, got.altered, mistake)
        return Result(self.id, "correct", f"Right on all {len(outcomes)} inputs tried.")

    def _run(self, function: Callable, case: tuple) -> Outcome:
        """Call `function`, through `observe` if there is one, on its own copy of `case`."""
        outcome, calls = Outcome(), itertools.count()
        names = inspect.signature(self.answer).parameters

        @wraps(function)
        def watched(*args: object, **keywords: object) -> object:
            # `observe` may make thousands of calls, and the first few show what the rest would.
            careful = next(calls) < 5
            before = copy.deepcopy(args) if careful else ()
            value = function(*args, **keywords)
            for name, old, new in zip(names, before, args, strict=False):
                if not outcome.altered and values.contents(old) != values.contents(new):
                    rows = [labelled("  from ", describe(old)), labelled("  to   ", describe(new))]
                    outcome.altered = "\n".join([f"It changed {name}", *rows])
            if value is None:
                raise Rejected("Your function returned None. Did you forget to return the result?")
            if careful and values.is_blank(value):
                raise NotImplementedError
            return value

        with quietly() as printed:
            try:
                call = partial(self.observe, watched) if self.observe else watched
                value = call(*copy.deepcopy(case))
                # A function may hand back the same buffer every time.
                outcome.value = value.copy() if isinstance(value, np.ndarray) else value
            except (Exception, SystemExit) as error:
                outcome.error = error
        outcome.printed = shorten(printed.getvalue().rstrip(), PRINT_LIMIT)
        return outcome

    def _fault(self, case: tuple, got: Outcome, expected: Outcome) -> str:
        """Say how `got` differs from a value that was expected, if it does."""
        if isinstance(got.error, Rejected):
            return str(got.error)
        if got.error is not None:
            return "Running your function raised an exception."
        try:
            theirs = values.conform(got.value, expected.value)
        except Rejected as reason:
            return str(reason)
        ours = values.conform(expected.value, expected.value)
        a, b = np.array(values.leaves(theirs)), np.array(values.leaves(ours))
        if np.array_equal(a, b, equal_nan=True):
            return ""
        if not np.isfinite(a[np.isfinite(b)]).all():
            return "The result holds NaN or infinity. Look for 0/0, log(0) or an overflow."
        if self.judge is not None and np.isfinite(b).all():
            return self.judge(theirs, ours, *case) or ""
        close = np.allclose(a, b, rtol=self.tolerance, atol=self.tolerance, equal_nan=True)
        return "" if close else "The result is not the expected one."

    def _recognise(self, outcomes: list[Outcome]) -> Mistake | None:
        """Return the first mistake that does on every input what the learner's function did."""
        for mistake in self.mistakes:
            known = (self._run(mistake.answer, case) for case in self.inputs)
            if all(map(self._alike, self.inputs, outcomes, known)):
                return mistake
        return None

    def _alike(self, case: tuple, got: Outcome, known: Outcome) -> bool:
        if known.altered and not got.altered:
            return False
        if isinstance(known.error, Rejected):
            return str(got.error) == str(known.error)
        if known.error is not None:
            return type(got.error) is type(known.error)
        return not self._fault(case, got, known)

    def _evidence(self, case: tuple, got: Outcome, expected: Outcome) -> str:
        """Show an input, what it should give, and what the learner's function did with it."""
        receiver = self.answer
        if self.observe is not None and self.observe is not live_weights:
            receiver = partial(self.observe, self.answer)
        arguments = inspect.signature(receiver).bind(*case).arguments
        rows = ["Smallest input that fails:"]
        rows += [labelled(f"  {name} = ", describe(x)) for name, x in arguments.items()]
        if self.observed:
            rows.append(f"Comparing {self.observed}:")
        digits = 12 if describe(got.value) == describe(expected.value) else 6
        rows.append(labelled("expected: ", describe(expected.value, digits, noise=1e-12)))
        if got.error is None:
            rows.append(labelled("got:      ", describe(got.value, digits, noise=1e-12)))
        elif not isinstance(got.error, Rejected):
            rows.append(labelled("got:      ", explain(got.error)))
        if got.printed:
            rows.append(labelled("printed:  ", got.printed))
        return "\n".join(rows)


@dataclass(repr=False, eq=False, kw_only=True)
class Debug(Implement):
    """Find and mend the bug in a function."""

    kind = "debug"

    bug: Mistake | Callable  # a bare function is a bug with no name to give

    def __post_init__(self) -> None:
        super().__post_init__()
        self._bug = self.bug if isinstance(self.bug, Mistake) else Mistake("The bug", "", self.bug)
        self.mistakes = [self._bug, *self.mistakes]

    def _judge(self, answer: object) -> Result:
        result = super()._judge(answer)
        if result.mistake != self._bug.name:
            return result
        summary = f"The bug is still there. {result.summary}"
        if isinstance(self.bug, Mistake) and words(answer) != words(self.bug.answer):
            return self._incorrect(summary, result.evidence, self.bug)
        return Result(self.id, "not attempted", summary, result.evidence)
