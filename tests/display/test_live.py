"""Live plots. The oracle for a blitted picture is the same figure, built anew and drawn whole."""

import asyncio
import base64
import gc
import io
import re
import threading
import time
import warnings
import weakref
from pathlib import Path
from unittest import mock

import ipywidgets
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from PIL import Image

from pgcourse import display as show
from pgcourse.display import figures


@pytest.fixture(autouse=True)
def outputs(monkeypatch):
    shown = []
    monkeypatch.setattr(figures, "display", lambda data, **options: shown.append((data, options)))
    show.live_plots.clear()
    return shown


def drawn(plot):
    """The figure as the last move left it, before it was compressed."""
    return np.asarray(plot.layers.canvas.buffer_rgba())[..., :3].astype(int)


def move(plot, **values):
    """Move controls as a browser would, and return the number of full redraws."""
    canvas = plot.layers.canvas
    with mock.patch.object(canvas, "draw", wraps=canvas.draw) as redraw:
        for name, value in values.items():
            control = plot.controls[name]
            shown = control.labels[control.values.index(value)] if control.named else value
            plot.widgets[name].value = shown
    return redraw.call_count


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def blank(case="autoscale"):
    fig, ax = show.figure(size=(3, 2))
    fig.set_layout_engine("none")
    ax.set_subplotspec(fig.add_gridspec(bottom=0.3)[0])  # room for a legend
    (kept,) = ax.plot([0.2, 0.4], [0.2, 0.3], "k")
    return fig, (ax if "autoscale" in case else fixed(ax)), kept


def fixed(ax):
    ax.set(xlim=(0, 1), ylim=(0, 1))
    return ax


FAST = {
    "line": lambda ax, kept, p: ax.plot([0.5, 0.9], [p, 0.5]),
    "scatter": lambda ax, kept, p: ax.scatter([0.7], [p], c="red"),
    "bars": lambda ax, kept, p: ax.bar([0.7], [p / 2], 0.1, 0.1, label="bar"),
    "title": lambda ax, kept, p: ax.set_title(f"{p}"),
    "suptitle": lambda ax, kept, p: ax.figure.suptitle(f"{p}"),
    "annotation": lambda ax, kept, p: ax.annotate("a", (0.6, p), (0.8, 0.5), arrowprops={}),
    "kept line": lambda ax, kept, p: kept.set_ydata([0.25, 0.2 + p / 10]),
    "sometimes": lambda ax, kept, p: p > 0.5 and ax.text(0.3, 0.22, "high"),
    "same limits": lambda ax, kept, p: fixed(ax).plot(p, p, "o"),
    "own legend": lambda ax, kept, p: ax.legend([kept], [f"{p}"], loc="upper left"),
}
SLOW = {
    "autoscale": lambda ax, kept, p: ax.plot([0.5, 0.9], [0.5, 10 * p]),
    "autoscale from nothing": lambda ax, kept, p: (kept.set_visible(False), ax.bar(p, p)),
    "image under a kept line": lambda ax, kept, p: ax.imshow([[p, 0], [1, 0.5]]),
    "axes off": lambda ax, kept, p: ax.axis("on" if p > 0.5 else "off"),
    "aspect": lambda ax, kept, p: ax.set_aspect(p),
    "limits": lambda ax, kept, p: ax.set_xlim(0, 1 + p),
    "axis label": lambda ax, kept, p: ax.set_ylabel(f"{p}", labelpad=-40),
    "ticks": lambda ax, kept, p: ax.set_xticks([p]),
    "tick labels": lambda ax, kept, p: ax.set_xticks([0.3], [f"{p}"]),
    "scale": lambda ax, kept, p: ax.set_yscale("log" if p > 0.5 else "linear"),
    "grid": lambda ax, kept, p: ax.grid(p > 0.5),
    "face": lambda ax, kept, p: ax.set_facecolor((p, 1, 1)),
    "legend text": lambda ax, kept, p: ax.plot(0.7, 0.7, "o", label=f"{p}"),
    "legend colour": lambda ax, kept, p: ax.plot(0.7, 0.7, "o", c=(p, 0, 0), label="dot"),
}


@pytest.mark.parametrize("name", [*FAST, *SLOW])
def test_picture_is_that_of_a_new_figure(name):
    paint = (FAST | SLOW)[name]
    fig, ax, kept = blank(name)
    plot = show.live(fig, name, p=show.slider("p", 0, 1))(lambda p: paint(ax, kept, p))
    redraws = 0
    for p in (0.9, 0.2, 0.7):
        redraws += move(plot, p=p)
        new, new_ax, new_kept = blank(name)
        paint(new_ax, new_kept, p)
        figures.add_legend(new)
        new.canvas.draw()
        expected = np.asarray(new.canvas.buffer_rgba())[..., :3]
        # Layers may differ in order where a tick meets the frame.
        assert (np.abs(drawn(plot) - expected).max(axis=-1) > 8).sum() <= 8
    assert redraws == 0 or name in SLOW


def test_the_first_move_keeps_the_background_as_it_was_laid_out():
    fig, ax = show.figure(xlim=(0, 1), ylim=(0, 1))
    plot = show.live(fig, "d", p=show.slider("p", 0, 1))(lambda p: ax.plot(p, p, "o", label="dot"))
    assert move(plot, p=0.2) == 0


def test_error_shows_escaped_and_clears():
    fig, ax, _ = blank()

    @show.live(fig, "d", p=show.slider("p", 0, 1))
    def draw(p):
        ax.plot(p, p, "o")
        if p == 1:
            raise ValueError("<b>no</b>")

    good = draw.image.value
    with pytest.raises(ValueError, match="no"):
        move(draw, p=1)
    assert "&lt;b&gt;no" in draw.message.value
    move(draw, p=0.5)
    assert (draw.message.value, draw.image.value) == ("", good)


def test_clearing_the_axes_is_refused():
    fig, ax, _ = blank()
    with pytest.raises(RuntimeError, match="must not clear"):
        show.live(fig, "d", p=show.toggle("p"))(lambda p: ax.clear())


def test_bundle_has_view_picture_and_description(outputs):
    fig, ax, _ = blank()
    show.live(fig, "A <dot>.", p=show.toggle("p"))(lambda p: ax.plot(0.3, 0.25, "o", c="#FF0000"))
    (bundle, options), _, (folded, _) = outputs
    assert "application/vnd.jupyter.widget-view+json" in bundle
    assert bundle["text/plain"] == options["metadata"]["image/png"]["alt"] == "A <dot>."
    assert "A &lt;dot&gt;." in folded["text/html"]
    picture = pixels(base64.b64decode(bundle["image/png"]))
    assert (np.abs(picture - (255, 0, 0)).sum(axis=-1) < 20).any()
    assert picture[0, 0].tolist() == [255, 255, 255]


def test_later_cells_may_reuse_names(exercise_widgets):
    notebook = {"show": show}
    cell = """
fig, ax = show.figure(size=(3, 2))
def title(p): ax.set_title(str(p))
@show.live(fig, "d", p=show.toggle("p"))
def draw(p): title(p)
"""
    exec(cell, notebook)
    exec(cell.replace('"d"', '"another"'), notebook)
    assert exercise_widgets() == 2


def test_exercise_tries_every_end(exercise_widgets):
    fig, ax, _ = blank()
    seen = []

    @show.live(
        fig,
        "d",
        a=show.slider("a", -1, 1),
        b=show.integers("b", 1, 5, 2),
        c=show.log_slider("c", 1e-3, 10),
        d=show.choice("d", {"x": np.zeros(2), "y": np.ones(2), "z": np.full(2, 2)}, "y"),
        e=show.toggle("e"),
        f=show.play("f", 0, 9),
    )
    def draw(a, b, c, d, e, f):
        seen.append((a, b, c, d[0], e, f))
        ax.set_title(f"{a} {b} {c:.3f} {d[0]} {f if e else ''}")  # f counts only once e is on

    assert exercise_widgets() == 1
    assert np.min(seen, axis=0) == pytest.approx([-1, 1, 1e-3, 0, 0, 0])
    assert np.max(seen, axis=0) == pytest.approx([1, 5, 10, 2, 1, 9])


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (lambda p: 1 / p, ZeroDivisionError),
        (lambda p: p == 1 and warnings.warn("careful", stacklevel=1), UserWarning),
        (lambda p: None, AssertionError),
    ],
)
def test_exercise_finds_faults(fault, error, exercise_widgets):
    fig, ax, _ = blank()
    show.live(fig, "d", p=show.slider("p", 0, 1))(lambda p: (ax.plot(0.3, 0.3, "o"), fault(p)))
    with pytest.raises(error):
        exercise_widgets()


@pytest.mark.parametrize(
    "make",
    [
        lambda: show.slider("size", 1, 0),
        lambda: show.integers("size", 0, 5, 6),
        lambda: show.log_slider("size", -3, 0),
        lambda: show.choice("size", [1]),
        lambda: show.choice("size", [1, 2], 3),
    ],
)
def test_bad_controls_are_named(make):
    with pytest.raises(ValueError, match="size"):
        make()


def test_a_slider_takes_a_number_typed_between_its_steps():
    seen = []
    plot = show.live(blank()[0], "d", p=show.slider("p", 0, 1))(lambda p: seen.append(p))
    move(plot, p=0.58579)
    assert seen == [0.5, 0.58579]


def test_threads_outside_a_kernel_never_draw_at_once():
    inside, counts = [], []

    def draw(p):
        inside.append(p)
        time.sleep(0.01)
        counts.append(len(inside))
        inside.pop()

    plots = [show.live(blank()[0], f"{n}", p=show.integers("p", 0, 9))(draw) for n in range(4)]
    threads = [threading.Thread(target=move, args=[plot], kwargs={"p": 1}) for plot in plots]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counts == [1] * 8


def test_a_colorbar_follows_its_image():
    fig, ax, _ = blank()
    image = ax.imshow([[0, 1], [2, 3]])
    fig.colorbar(image)
    plot = show.live(fig, "d", top=show.integers("top", 1, 9))(lambda top: image.set_clim(0, top))
    for top in 4, 9:
        move(plot, top=top)
        layered = drawn(plot)
        fig.canvas.draw()
        assert (np.abs(layered - drawn(plot)).max(axis=-1) > 8).sum() <= 12


def test_the_guide_runs(exercise_widgets):
    guide = (Path(__file__).parents[2] / "docs" / "writing-figures.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), {})
    assert exercise_widgets() == 1


@pytest.mark.parametrize(
    "cover",
    [
        lambda ax: ax.text(0.4, 0.45, "label", bbox={"color": "yellow"}),
        lambda ax: ax.scatter([0.5], [0.5], 400, "yellow", zorder=3),
        lambda ax: ax.legend(ax.lines, ["kept"], loc="center", frameon=True, framealpha=1),
        lambda ax: fixed(ax.twinx()).plot([0.5, 0.5], [0.1, 0.9], "y", lw=12),
    ],
)
def test_a_moving_line_passes_under_what_lies_above_it(cover):
    fig, ax, _ = blank()
    cover(fixed(ax))
    plot = show.live(fig, "d", p=show.slider("p", 0, 1, 0.2))(lambda p: ax.axhline(p, 0.1, 0.9))
    assert move(plot, p=0.5) == 0
    layered = drawn(plot)
    assert np.abs(pixels(plot.image.value) - layered).mean() < 1
    fig.canvas.draw()
    whole = np.asarray(fig.canvas.buffer_rgba())[..., :3]
    assert (np.abs(layered - whole).max(axis=-1) > 8).sum() <= 12


def test_a_label_over_the_moving_layer_can_still_be_changed():
    fig, ax, _ = blank()
    label = fixed(ax).text(0.5, 0.5, "before")

    @show.live(fig, "d", p=show.toggle("p"))
    def draw(p):
        ax.axhline(0.9)
        if p:
            label.set_text("after")

    before = draw.image.value
    move(draw, p=True)
    assert draw.image.value != before


CELL = """
fig, ax = show.figure(size=(3, 2))
@show.live(fig, "d", p=show.play("p", 0, 5), q=show.choice("q", "ab"), r=show.toggle("r"))
def draw(p, q, r): ax.set_title(" ".join(f"{x * wanted}" for x in (p, q, r)))
"""


def test_running_a_cell_again_leaks_nothing(monkeypatch):
    made = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    notebook = {"show": show, "wanted": 2, "unread": np.zeros(3)}
    exec(CELL, notebook)
    unread, plot = weakref.ref(notebook.pop("unread")), weakref.ref(notebook["draw"])
    assert unread() is None
    count = len(made)
    exec(CELL, notebook)
    assert [widget.comm is None for widget in made] == [True] * count + [False] * count
    made.clear()
    gc.collect()
    assert plot() is None


@pytest.mark.thorough
def test_a_kernel_knows_plots_by_their_cell():
    manager, client = start_new_kernel()

    def run(code, cell):
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        client.shell_channel.send(request | {"metadata": {"cellId": cell}})
        assert client.get_shell_msg(timeout=300)["content"]["status"] == "ok"

    try:
        run("from pgcourse import display as show; wanted = 1", "first")
        run(CELL + CELL, "two plots")
        run(CELL, "a copy")
        run(CELL.replace('"d"', '"edited"'), "two plots")
        run("assert list(show.live_plots) == [2, 3]", "last")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_move_on_another_thread_waits_for_the_cell():
    fig, _, _ = blank()
    seen = []

    async def cell():
        draw = show.live(fig, "d", p=show.integers("p", 0, 9))
        plot = draw(lambda p: seen.append((p, threading.current_thread())))
        for p in 1, 2, 3:
            thread = threading.Thread(target=setattr, args=(plot.widgets["p"], "value", p))
            thread.start()
            thread.join()
        assert len(seen) == 1
        await asyncio.sleep(0)

    asyncio.run(cell())
    assert seen == [(p, threading.current_thread()) for p in (0, 3)]


def test_an_exporter_gets_the_controls_and_any_picture(outputs):
    fig, ax, _ = blank()
    controls = {
        "p": show.slider("P", 0, 0.3, 0.25, 0.1),
        "c": show.choice("C", {"R": "r", "B": "b"}),
    }
    show.live(fig, "d", **controls)(lambda p, c: fixed(ax).plot(p, 0.5, "o", color=c))
    plot = show.live_plots[outputs[0][1]["metadata"]["pgcourse"]["live"]]
    p, c = plot.controls.values()
    assert (p.labels, p.start, c.values) == (["0", "0.1", "0.2", "0.25", "0.3"], 3, ["r", "b"])
    start, picture = plot.image.value, plot.picture(p=0.1, c="b")
    assert plot.image.value == start != picture
    move(plot, p=0.1, c="b")
    assert plot.image.value == picture
