"""Live plots: a figure that follows its controls."""

import asyncio
import contextlib
import html
import inspect
import io
import itertools
import threading
from collections.abc import Callable
from functools import partial
from types import FunctionType

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from matplotlib.figure import Figure

from pgcourse.display.controls import Control
from pgcourse.display.figures import checked, one_at_a_time, publish, small_png
from pgcourse.display.freezing import frozen
from pgcourse.display.layers import Layers

live_plots: dict[int, "LivePlot"] = {}  # by the number in the metadata of each one's output
_numbers = itertools.count()


class LivePlot:
    """A figure, its controls, and the function that draws the part of it that moves."""

    def __init__(self, fig: Figure, draw: FunctionType, controls: dict[str, Control], about: str):
        self.draw, self.controls, self.layers = frozen(draw), controls, Layers(fig)
        first = self.picture()  # before any widget exists, in case it fails
        self.widgets: dict[str, widgets.Widget] = {}
        self.links: list[widgets.Widget] = []
        rows = [cell for name in controls for cell in self._row(name)]
        size = {"width": f"{fig.bbox.width:.0f}px", "max_width": "100%"}
        columns = {"grid_template_columns": "max-content minmax(0, 1fr)", "grid_gap": "0 12px"}
        panel = widgets.GridBox(rows, layout=size | columns)
        self.message = widgets.HTML()
        self.image = widgets.Image(value=first, format="jpeg", layout=size)
        self.box = widgets.VBox([panel, self.message, self.image])

        # A front end that does not name its cells leaves a plot to be known by its words.
        request = getattr(get_ipython(), "parent_header", {})
        self.cell = request.get("metadata", {}).get("cellId") or (draw.__name__, about)
        self.run = request.get("msg_id") or object()
        self._loop, self._due = None, False
        with contextlib.suppress(RuntimeError):  # outside a kernel, no loop is running
            self._loop = asyncio.get_running_loop()

    def picture(self, /, **values: object) -> bytes:
        """Return the JPEG for these values. A control that is left out is at its start."""
        starts = {name: control.values[control.start] for name, control in self.controls.items()}
        out = io.BytesIO()
        picture = self.layers.render(partial(self.draw, **starts | values))
        picture.save(out, "jpeg", quality=95, subsampling=0)  # five times as fast as a PNG
        return out.getvalue()

    def _row(self, name: str) -> list[widgets.Widget]:
        """Make a control's widget, and return its row of the panel."""
        control = self.controls[name]
        self.widgets[name] = widget = control.make(layout={"width": "auto", "flex": "1 1 auto"})
        widget.observe(self._moved, "value")
        parts = [widget]
        if control.fps:
            span = {"value": widget.value, "min": widget.min, "max": widget.max}
            parts.insert(0, widgets.Play(**span, interval=round(1000 / control.fps)))
            self.links.append(widgets.jslink((parts[0], "value"), (widget, "value")))
        return [widgets.Label(control.label), widgets.HBox(parts, layout={"overflow": "visible"})]

    def _moved(self, _change: object) -> None:
        """Draw on the thread that runs the cells, so never while one of them is drawing."""
        self._due = True
        if self._loop and threading.current_thread() is not threading.main_thread():
            self._loop.call_soon_threadsafe(self._refresh)
        else:
            self._refresh()

    @one_at_a_time()
    def _refresh(self) -> None:
        """Draw the controls' latest values. An error is shown in place, and raised."""
        if not self._due:
            return
        self._due, values = False, {}
        for name, control in self.controls.items():
            widget = self.widgets[name]
            values[name] = control.values[widget.index] if control.named else widget.value
        try:
            self.image.value, self.message.value = self.picture(**values), ""
        except Exception as error:
            text = html.escape(f"{type(error).__name__}: {error}")
            self.message.value = (
                '<pre role="alert" style="white-space: pre-wrap; padding: 8px; color: #7A1200; '
                f'background: #FFE9E5">The picture was not updated. {text}</pre>'
            )
            raise


def live(
    fig: Figure, description: str, /, **controls: Control
) -> Callable[[Callable[..., object]], LivePlot]:
    """Show `fig` under the controls, calling the decorated function whenever one moves.

    The function takes one argument for each control, and plots the part that moves.
    """
    description = checked(fig, description)
    if not controls or not all(isinstance(c, Control) for c in controls.values()):
        raise TypeError('live needs controls, such as p=show.slider("P(right)", 0, 1)')

    def start(draw: Callable[..., object]) -> LivePlot:
        if not inspect.isfunction(draw):
            raise TypeError("live decorates a plain function, written with def")
        plot = LivePlot(fig, draw, controls, description)
        for number, old in list(live_plots.items()):
            if old.cell == plot.cell and old.run != plot.run:
                _close(live_plots.pop(number).box, *old.links)
        live_plots[number := next(_numbers)] = plot
        publish(fig, description, small_png(fig), (number, plot.box.model_id))
        return plot

    return start


def _close(*family: widgets.Widget) -> None:
    """Release widgets and all that they are made of, in the kernel and in the browser."""
    for widget in family:
        looks = [getattr(widget, part) for part in ("layout", "style") if widget.has_trait(part)]
        _close(*getattr(widget, "children", ()), *looks)
        widget.close()
