"""The source of a solution, complete enough to paste and run."""

import ast
import dis
import inspect

from pgcourse._support.bytecode import globals_read


def listing(function: object) -> str:
    """Return a top-level `def`, after what it uses from its module. Other answers have none."""
    if not inspect.isfunction(function) or function.__name__ == "<lambda>":
        return ""
    source = inspect.getsource(inspect.getmodule(function) or function)
    statements = ast.parse(source).body
    imports = [s for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]
    homes = {name: s for s in statements if s not in imports for name in _binds(s)}
    needed, code = [function.__name__], {}
    for name in needed:  # The list grows as each definition names others.
        if (home := homes.get(name)) and home.lineno not in code:
            first = min(node.lineno for node in [home, *getattr(home, "decorator_list", [])])
            code[home.lineno] = "\n".join(source.splitlines()[first - 1 : home.end_lineno])
            needed += globals_read(compile(code[home.lineno], "solution", "exec"))
    for statement in imports:
        statement.names = [a for a in statement.names if (a.asname or a.name) in needed]
    header = "\n".join(ast.unparse(s) for s in imports if s.names)
    return "\n\n".join([header, *(code[line] for line in sorted(code))]).lstrip()


def _binds(statement: ast.stmt) -> list[str]:
    steps = dis.get_instructions(compile(ast.unparse(statement), "chapter", "exec"))
    return [step.argval for step in steps if step.opname == "STORE_NAME"]
