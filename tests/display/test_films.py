"""Films. The oracle for a frame is the same figure, built anew and drawn whole."""

import base64
import io
import itertools

import numpy as np
import pytest
from PIL import Image, ImageSequence

import pgcourse as pg
from pgcourse import display as show
from pgcourse.display import figures


@pytest.fixture(autouse=True)
def outputs(monkeypatch):
    shown = []
    monkeypatch.setattr(figures, "display", lambda data, **_: shown.append(data))
    return shown


def frames(bundle):
    """Return the picture and its milliseconds, for each frame."""
    film = Image.open(io.BytesIO(base64.b64decode(bundle["image/png"])))
    assert film.info["loop"] == 0
    return [
        (np.array(f.convert("RGB"), int), f.info["duration"]) for f in ImageSequence.Iterator(film)
    ]


def test_a_film_shows_each_frame_for_its_time(outputs):
    def blank():
        return show.figure(size=(3, 2), xlim=(0, 9), ylim=(0, 9))

    def dot(ax, x):
        ax.plot(x, 4, "o", ms=20, color="red" if x == 7 else "blue")

    shots = [2, 4, 4, 4, 7, 2]
    fig, ax = blank()
    show.film(fig, "A dot.", shots, fps=5)(lambda x: dot(ax, x))
    played = [picture for picture, ms in frames(outputs[0]) for _ in range(round(ms / 200))]
    for picture, x in zip(played, shots + [2] * 5, strict=True):
        new, new_ax = blank()
        dot(new_ax, x)
        new.canvas.draw()
        assert np.abs(picture - np.asarray(new.canvas.buffer_rgba())[..., :3]).max() < 20
    assert outputs[0]["text/plain"] == "A dot."


@pytest.mark.parametrize("shots", [[], itertools.count()])
def test_an_empty_or_endless_film_is_refused(shots):
    with pytest.raises(ValueError, match="1 to 300 frames"):
        show.film(show.figure()[0], "d", shots)


def test_every_fall_of_the_pole_is_seen(outputs):
    network = pg.MLPPolicy(inputs=4, hidden=(2,), actions=2)
    episodes = pg.rollout(pg.problems.cartpole(), network, np.zeros(network.size), 3, seed=0)
    rows = zip(episodes.states, episodes.lengths, episodes.final_states, strict=True)
    states = np.vstack([np.vstack([states[:length], end]) for states, length, end in rows])
    show.cartpole_film({"At random": states}, "Three falls.")
    red = [(np.abs(p - (0xCC, 0x33, 0x11)).max(axis=-1) < 9).any() for p, _ in frames(outputs[0])]
    assert sum(now and not before for before, now in itertools.pairwise(red)) == 3
    with pytest.raises(ValueError, match=r"expected \(steps, 4\)"):
        show.cartpole_film({"Flat": np.zeros(4)}, "d")
