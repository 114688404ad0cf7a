"""Tell a function that is still the starting code from one that a learner has worked on."""

import ast
import inspect
import textwrap

from pgcourse._support.bytecode import instructions

WORDY = "LOAD_", "STORE_", "BUILD_", "BINARY_", "COMPARE_", "RETURN_C"  # kinds of instruction


def words(function: object) -> list[object]:
    """Return a function's names, constants and operators, without its comments and layout."""
    found: list[object] = []
    for step in instructions(function.__code__) if inspect.isfunction(function) else []:
        if step.opname.startswith(WORDY):
            # Python may merge two neighbouring steps into one, if they share a line.
            found += step.argval if isinstance(step.argval, tuple) else [step.argval]
    return found


def placeholder(function: object) -> str | None:
    """Return a line of a `def` that still ends in `...`, or just that if its body is empty."""
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        return None
    if all(word is None or word is ... for word in words(function)):
        return "..."
    try:
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except (OSError, SyntaxError):
        return None
    statements = [n for n in nodes if isinstance(n, ast.Assign | ast.AugAssign | ast.Return)]
    return next((line for line in map(ast.unparse, statements) if line.endswith(" ...")), None)
