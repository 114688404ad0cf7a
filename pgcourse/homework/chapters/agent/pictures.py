"""Show the agent learning: the learner's own once it is right, and until then the course's."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import gymnasium as gym
import numpy as np

from pgcourse import display as show
from pgcourse._support.progress import progress_bar
from pgcourse.homework import Task
from pgcourse.homework.chapters.agent import exercises
from pgcourse.homework.chapters.agent.stages import Agent, my_play
from pgcourse.homework.chapters.agent.worlds import POLE_UNITS, Catch, Recorded, pole

COLUMNS, BALLS, EPISODES, RUNS = 3, 5, 100, 50  # where the stages are compared


class Stage(NamedTuple):
    """One version of the agent, with the best power of two for its step size in `practise`."""

    task: Task
    name: str
    color: str
    step_size: float


STAGES = {
    1: Stage(exercises.REINFORCE_AGENT, "total return", show.colors.total_return, 1 / 8),
    2: Stage(exercises.REWARD_TO_GO_AGENT, "reward-to-go", show.colors.reward_to_go, 1 / 8),
    3: Stage(exercises.BASELINE_AGENT, "mean baseline", show.colors.running_mean, 1 / 4),
    4: Stage(
        exercises.OPTIMAL_BASELINE_AGENT, "optimal baseline", show.colors.optimal_baseline, 1 / 4
    ),
}


def yours_if_right(stage: int, answer: Agent) -> Agent:
    """Return the answer if it passes, and otherwise the course's agent. Say which."""
    task = STAGES[stage].task
    if task.passes(answer):
        print("This is your agent.")
        return answer
    print(f"This is the course's agent. Yours takes its place once exercise {task.id} is solved.")
    return task.reference


def practise(agent: Agent, step_size: float, runs: int = RUNS, seed: int = 0) -> np.ndarray:
    """Train an agent afresh `runs` times. Return the balls caught, (runs, episodes)."""
    rng = np.random.default_rng(seed)
    worlds = [Recorded(Catch(COLUMNS, BALLS, int(rng.integers(2**31)))) for _ in range(runs)]
    with progress_bar(runs, "run") as bar:
        for world in worlds:
            agent(world, np.zeros((3, 3)), step_size, EPISODES, rng)
            bar.update()
    return np.array([world.returns for world in worlds])


def beside_the_last(stage: int, agent: Agent) -> dict[str, np.ndarray]:
    """Plot a stage's learning beside that of the stage before. Return each one's `practise`."""
    old, new = STAGES[stage - 1], STAGES[stage]
    caught = {
        old.name: practise(old.task.reference, old.step_size, seed=stage - 1),
        new.name: practise(agent, new.step_size, seed=stage),
    }
    before, after = (returns.mean(axis=1) for returns in caught.values())
    gain = after.mean() - before.mean()
    error = np.sqrt((before.var(ddof=1) + after.var(ddof=1)) / RUNS)
    verdict = "is ahead" if gain > 0 else "is behind"
    verdict = "ties" if abs(gain) < 2 * error else verdict
    means = f"{after.mean():.1f} balls an episode against {before.mean():.1f}"
    title = f"{new.name.capitalize()} {verdict}: {means}"
    fig, ax = show.figure(xlabel="episode", ylim=(0, BALLS + 0.1), title=title)
    ax.set_ylabel(f"balls caught (median of {RUNS} runs)")
    for each, style in [(old, "--"), (new, "-")]:
        label = f"{each.name} (step size {each.step_size:g})"
        show.curves(ax, caught[each.name], label, each.color, smooth=10, ls=style)
    show.finish(fig, f"Learning curves with {old.name} and with {new.name}. {title}.")
    return caught


def watch(world: gym.Env, theta: np.ndarray) -> Iterator[Recorded]:
    """Play one episode after another with a fixed theta, and yield the record of each."""
    rng = np.random.default_rng(1)
    while True:
        my_play(record := Recorded(world), theta, rng)
        yield record


def catch_film(thetas: Mapping[str, np.ndarray], description: str, balls: int = 8) -> bytes:
    """Film policies side by side, as they play Catch with the same balls. Return the file."""
    fig, _ = show.figure(1, len(thetas), size=(2.7 * len(thetas), 2.7), xticks=[], yticks=[])
    reels = []
    for ax, theta in zip(fig.axes, thetas.values(), strict=True):
        world = Catch(seed=0)
        ax.set(xlim=(-0.6, world.columns - 0.4), ylim=(-0.9, world.columns - 0.4), aspect="equal")
        ax.spines[:].set(visible=True, color=show.colors.faint)
        reel, caught = [], 0
        for done, record in enumerate(islice(watch(world, theta), balls)):
            reel += [(scene, caught, done) for scene in record.infos[:-1]]
            caught += int(record.returns[0])
            reel += [(record.infos[-1], caught, done + 1)] * 2
        reels.append([reel[-1], *reel])  # A viewer that cannot animate shows the final score.

    @show.film(fig, description, zip(*reels, strict=True), fps=8)
    def draw(frame: tuple) -> None:
        for ax, name, (scene, caught, done) in zip(fig.axes, thetas, frame, strict=True):
            ax.plot(scene["ball"], scene["height"], "o", ms=15, color=show.colors.total_return)
            ends = scene["paddle"] - 0.45, scene["paddle"] + 0.45
            ax.hlines(-0.5, *ends, lw=6, color=show.colors.actions[0])
            ax.set_title(f"{name}: caught {caught} of {done}")

    return draw


def pole_film(thetas: Mapping[str, np.ndarray], description: str, steps: int = 300) -> None:
    """Film policies on CartPole, one above the other."""
    plays = {}
    for name, theta in thetas.items():
        states: list[np.ndarray] = []
        records = watch(pole(seed=0), theta)
        while len(states) <= steps:
            states += next(records).states
        plays[name] = np.array(states[: steps + 1]) / POLE_UNITS
    show.cartpole_film(plays, description)
