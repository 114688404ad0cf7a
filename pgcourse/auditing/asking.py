"""Give a function what its parameters' names ask for, as pytest gives fixtures."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pgcourse._support import require
from pgcourse._support.arrays import Array
from pgcourse._support.quoting import explain

Case = TypeVar("Case")


class Asker:
    """A function, and the `names` of those things on offer that it takes."""

    def __init__(self, function: Callable[..., object], offered: Collection[str]) -> None:
        require.function("what is audited", function)
        parameters = inspect.signature(getattr(function, "forward", function)).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self.function, self.names = function, [p.name for p in named if p.name in offered]
        unknown = [p.name for p in named if p.name not in offered and p.default is p.empty]
        if "starts" in offered and {"dones", "done"} & {p.name for p in named}:
            raise ValueError(
                "the function asks for dones, which in some libraries marks the row that begins an "
                "episode, and in others the step that ends one. Ask for starts, or for terminated "
                "and truncated"
            )
        if unknown or not self.names:
            raise ValueError(
                f"the function asks for {', '.join(unknown) or 'nothing'}; its parameters must be "
                f"named from these: {', '.join(offered)}. Wrap it in a function that takes those"
            )

    def __call__(self, given: Mapping[str, object]) -> object:
        return self.function(**{name: given[name] for name in self.names})


def attempts(
    call: Callable[[Case], Array], cases: Sequence[Case]
) -> tuple[list[Array], dict[int, str]]:
    """Return the result of each case, and what went wrong in those that failed."""
    results, failures, errors = [], {}, []
    for k, case in enumerate(cases):
        try:
            results.append(call(case))
            if not np.isfinite(results[k]).all():
                failures[k] = "it gives NaN or infinity"
        except Exception as error:
            results.append(np.full((1, 1), np.nan))
            errors.append(error)
            failures[k] = f"it raises {explain(error, '; ')}"
    if len(errors) == len(cases):
        raise ValueError(f"the function never works: {explain(errors[0], '; ')}") from errors[0]
    return results, failures
