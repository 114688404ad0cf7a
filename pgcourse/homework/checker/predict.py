"""Exercises whose answer is a number or a choice."""

import math
from dataclasses import dataclass

import numpy as np

from pgcourse.homework.checker.feedback import Result
from pgcourse.homework.checker.slips import SIGN
from pgcourse.homework.checker.task import Mistake, Task
from pgcourse.homework.checker.values import Rejected, describe, numbers, refuse_a_comma


@dataclass(repr=False, eq=False, kw_only=True)
class Predict(Task):
    """Commit to a number or a choice."""

    kind = "predict"

    decimals: int | None = None
    tolerance: float | None = None

    @property
    def options(self) -> list[str]:
        """The choices on offer. A question that asks for a number has none."""
        answers = [self.reference, *(mistake.answer for mistake in self.mistakes)]
        return sorted(answers) if isinstance(self.reference, str) else []

    def margin(self, value: float) -> float:
        """Return how far a number may be from `value`, the answer or a mistake's, and match it."""
        if self.tolerance is not None:
            return self.tolerance
        if self.decimals is not None:
            return 0.5 * 10**-self.decimals
        if float(value).is_integer():
            return 1e-9 * abs(float(value))
        return 0.005 * 10 ** math.floor(math.log10(abs(value)))  # three significant figures

    def _judge(self, answer: object) -> Result:
        return self._judge_choice(answer) if self.options else self._judge_number(_number(answer))

    def _judge_choice(self, answer: object) -> Result:
        if _plain(answer) == _plain(self.reference):
            return Result(self.id, "correct", f"Yes, {self.reference}.", why=self.explanation)
        for mistake in self.mistakes:
            if _plain(answer) == _plain(mistake.answer):
                return self._incorrect(f"It is not {mistake.answer}.", mistake=mistake)
        listed = ", ".join(f'"{option}"' for option in self.options)
        raise Rejected(f"Answer with one of {listed}, in quotes. You gave {describe(answer)}.")

    def _judge_number(self, given: float) -> Result:
        right, summary = float(self.reference), f"It is not {given:.10g}."
        if abs(given - right) <= self.margin(right) + 1e-12:
            return Result(self.id, "correct", f"Yes, {given:.10g}.", why=self.explanation)
        for mistake in [*self.mistakes, Mistake(*SIGN, -right)]:
            if abs(given - float(mistake.answer)) <= self.margin(float(mistake.answer)) + 1e-12:
                return self._incorrect(summary, mistake=mistake)
        if abs(given - right) < abs(given) / 20:
            wanted = f"give {self.decimals} decimals" if self.decimals else "keep more digits"
            summary += f" It is close: if you rounded, {wanted}."
        return self._incorrect(summary)

    def _statement(self) -> str:
        exact = isinstance(self.reference, str | int)
        return f"The answer is {self.reference if exact else f'{float(self.reference):.6g}'}."


def _plain(choice: object) -> list[str] | None:
    return choice.casefold().strip(" \t\n()[].:\"'").split() if isinstance(choice, str) else None


def _number(answer: object) -> float:
    """Read a number, a one-element array, or text such as "0.25", "1/4" or "25%"."""
    refuse_a_comma(answer)
    if isinstance(answer, bool | np.bool_):
        raise Rejected(f"Your answer should be a number, but is {answer}.")
    if isinstance(answer, str):
        top, slash, bottom = answer.replace("−", "-").strip().replace("%", "/100").partition("/")
        try:
            answer = float(top) / float(bottom if slash else 1)
        except (ValueError, ZeroDivisionError):
            raise Rejected(f"{describe(answer)} is not a number or a fraction.") from None
    return float(numbers(answer, shape=()))
