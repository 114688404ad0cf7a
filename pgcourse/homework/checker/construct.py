"""Exercises whose answer is an example with some property. Any valid one passes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pgcourse.homework.checker.feedback import Result
from pgcourse.homework.checker.starters import placeholder
from pgcourse.homework.checker.task import Task
from pgcourse.homework.checker.values import Rejected, leaves


@dataclass(repr=False, eq=False, kw_only=True)
class Construct(Task):
    """Build a counterexample."""

    kind = "construct"

    validate: Callable[..., tuple[bool | np.bool_, str]]

    def _judge(self, answer: object) -> Result:
        if any(map(placeholder, leaves(answer))):
            return self._not_attempted()
        if answer is None:
            raise Rejected("Your answer is None. Did a function forget to return its result?")
        # NaN makes every comparison false, so it could slip past a validator's tests.
        if any(isinstance(x, float | np.floating) and not np.isfinite(x) for x in leaves(answer)):
            raise Rejected("Your answer should be finite, but holds NaN or infinity.")
        valid, account = self.validate(answer)
        return Result(self.id, "correct" if valid else "incorrect", account)
