"""Decide what to play: the user's own object, or copies that are made here and closed here."""

import gc
import math
import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from types import ModuleType

import gymnasium
import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import RecordVideo

from pgcourse.problems.environments import Environment
from pgcourse.problems.gym.inspection import layers, require_env
from pgcourse.problems.gym.live import Copies, Vector

MOST_COPIES = 256  # of an environment, played side by side


@contextmanager
def opened(env: object, episodes: int) -> Iterator[Environment]:
    """Yield an id, a factory, an environment or a vector environment as an Environment."""
    n = math.ceil(episodes / math.ceil(episodes / MOST_COPIES))  # so that the waves are equal
    with ExitStack() as ours:
        if isinstance(env, str):
            spec = gymnasium.registry.get(env)
            if spec and spec.vector_entry_point and not spec.additional_wrappers:
                env = ours.enter_context(closing(gymnasium.make_vec(env, n)))
            else:
                env = partial(gymnasium.make, env, disable_env_checker=True)
        if isinstance(env, VectorEnv):
            yield Vector(env)
        else:
            yield Copies(_copies(env, n, ours) if callable(env) else [require_env("env is", env)])


def _copies(factory: Callable[[], object], n: int, ours: ExitStack) -> list[Env]:
    """Make up to n environments that are independent of one another."""

    def make() -> Env:
        return require_env("env is a function that returns", factory())

    first, second = make(), make()
    if first.unwrapped is second.unwrapped:  # it hands back an environment of the user's
        return [first]
    envs = [ours.enter_context(first), ours.enter_context(second)]
    filmed = any(isinstance(layer, RecordVideo) for layer in layers(first))
    if filmed or _roll_alike(first, second):
        return [first]  # every copy would write the same files, or roll the same dice
    return envs + [ours.enter_context(make()) for _ in range(n - 2)]


def _roll_alike(first: Env, second: Env) -> bool:
    """Say whether two new environments hold equal generators, as made or after unlike resets."""
    if _generators(first) & _generators(second):
        return True
    with suppress(Exception):  # play meets the same error, and explains it
        first.reset(seed=1)
        second.reset(seed=2)
    return bool(_generators(first) & _generators(second))


def _generators(env: Env) -> set[bytes]:
    """Return the state of each random generator that an environment holds, at any depth."""
    found: dict[int, object] = {}
    waiting: list[object] = [env]
    while waiting:
        item = waiting.pop()
        common = isinstance(item, type | ModuleType) or (type(item) is dict and "__spec__" in item)
        if id(item) not in found and not common:  # classes and globals are not made for each copy
            found[id(item)] = item
            waiting += gc.get_referents(item)
    kinds = np.random.Generator, np.random.RandomState, random.Random
    return {pickle.dumps(item) for item in found.values() if type(item) in kinds}
