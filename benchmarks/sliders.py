"""Kernel CPU for one slider move, beside `interact` building the same figure anew.

    python benchmarks/sliders.py [NOTEBOOK ...]

Both sides get the same moves, and run the notebook's own drawing function. `interact`
also runs the cell's lines from `show.figure` on, which build the figure, and renders it as the
inline backend does, at the same resolution. Work above `show.figure` is charged to neither, and
nor is sending the picture. A widget's time is the median over moves of its slowest control.
"""

import argparse
import ast
import base64
import contextlib
import io
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import nbformat
import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import print_figure
from traitlets.config import Config

from pgcourse.display import figures, widgets
from pgcourse.display.controls import Control

MOVES = 7


@dataclass(frozen=True)
class Timing:
    """Seconds of CPU a move, and the share of moves that drew the background again."""

    name: str
    live: float
    interact: float
    full_redraws: float

    @property
    def ratio(self) -> float:
        return self.interact / self.live


def measure(notebook: Path) -> Iterator[Timing]:
    """Run a notebook's cells in this process, timing each live plot as it appears."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.reset()
    cells = [c.source for c in nbformat.read(notebook, 4).cells if c.cell_type == "code"]
    for number, cell in enumerate(cells, 1):
        widgets.live_plots.clear()
        code = shell.transform_cell(cell)
        with contextlib.redirect_stdout(io.StringIO()):
            exec(code, shell.user_ns)
            timings = [
                compare(f"{notebook.stem} [{number}]", plot, rebuilder(code, plot, shell.user_ns))
                for plot in widgets.live_plots.values()
            ]
        yield from timings


def rebuilder(
    cell: str, plot: widgets.LivePlot, variables: dict[str, object]
) -> Callable[..., None]:
    """Return the function that one would give to `interact` for the same picture."""
    draw = plot.draw
    body = [s for s in ast.parse(cell).body if s.lineno <= draw.__code__.co_firstlineno]
    starts = [i for i, statement in enumerate(body) if ".figure(" in ast.unparse(statement)]
    definition = ast.parse(cell).body[len(body)]
    if not starts or not isinstance(definition, ast.FunctionDef):
        raise ValueError(
            f"{draw.__name__} must follow its show.figure, at the top level of one cell"
        )
    definition.decorator_list = []
    code = compile(ast.Module([*body[starts[-1] :], definition], []), "<cell>", "exec")
    name = next(k for k, value in variables.items() if value is plot.layers.fig and k != "_")

    def rebuild(**values: object) -> None:
        with mock.patch.dict(variables):
            exec(code, variables)
            variables[definition.name](**values)
            fig = variables[name]
        figures.add_legend(fig)
        base64.b64encode(print_figure(fig, "png", bbox_inches="tight"))

    return rebuild


def stops(control: Control) -> list[int]:
    """Return indices across a control's values, each different from the one before."""
    spread = np.unique(np.linspace(0, len(control.values) - 1, MOVES).round().astype(int)).tolist()
    spread.sort(key=lambda index: index == control.start)
    return [spread[move % len(spread)] for move in range(MOVES)]


def compare(name: str, plot: widgets.LivePlot, rebuild: Callable[..., None]) -> Timing:
    timings = []
    starts = {key: control.values[control.start] for key, control in plot.controls.items()}
    for key, control in plot.controls.items():
        widget, canvas = plot.widgets[key], plot.layers.canvas
        settings = control.labels if control.named else control.values
        with mock.patch.object(canvas, "draw", wraps=canvas.draw) as redraw:
            ours = [cpu(setattr, widget, "value", settings[i]) for i in stops(control)]
        share = redraw.call_count / MOVES
        theirs = [cpu(rebuild, **starts | {key: control.values[i]}) for i in stops(control)]
        widget.value = settings[control.start]
        medians = statistics.median(ours), statistics.median(theirs)
        timings.append(Timing(f"{name} {key}", *medians, share))
    return min(timings, key=lambda timing: timing.ratio)


def cpu(function: Callable[..., None], /, *arguments: object, **keywords: object) -> float:
    start = time.process_time()
    function(*arguments, **keywords)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Time every live plot beside interact.")
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: the whole course")
    course = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))[:13]  # Parts I, II
    ratios = []
    print(f"{'notebook [code cell] slowest control':48}    live  interact   ratio  full redraws")
    for notebook in parser.parse_args().notebooks or course:
        for t in measure(notebook):
            ratios.append(t.ratio)
            times = f"{1e3 * t.live:5.1f} ms {1e3 * t.interact:6.0f} ms"
            print(f"{t.name:48}{times} {t.ratio:6.1f}x {t.full_redraws:13.0%}", flush=True)
    if not ratios:
        raise SystemExit("No live plots were found.")
    print(f"median {statistics.median(ratios):.1f}x, worst {min(ratios):.1f}x")


if __name__ == "__main__":
    main()
