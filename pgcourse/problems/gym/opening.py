"""Decide what to play: the user's own object, or copies that are made here and closed here."""

import gc
import math
import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from inspect import signature
from types import ModuleType

import gymnasium
import numpy as np
from gymnasium import Env
from gymnasium.vector import VectorEnv
from gymnasium.wrappers import RecordVideo

from pgcourse.problems.gym.live import Copies, Live, Vector

MOST_COPIES = 256  # of an environment, played side by side
NEW_API = (
    "Gymnasium expects a subclass of gymnasium.Env whose reset(seed=None, options=None) returns "
    "(observation, info), and whose step returns (observation, reward, terminated, truncated, info)"
)


@contextmanager
def opened(env: object, episodes: int) -> Iterator[Live]:
    """Yield an id, a factory, an environment or a vector environment as an Environment."""
    n = math.ceil(episodes / math.ceil(episodes / MOST_COPIES))  # so that the waves are equal
    with ExitStack() as ours:
        if isinstance(env, str):
            spec = gymnasium.registry.get(env)
            if spec and spec.vector_entry_point and not spec.additional_wrappers:
                env = ours.enter_context(closing(gymnasium.make_vec(env, n)))
            else:
                env = partial(gymnasium.make, env, disable_env_checker=True)
        if callable(env):
            live: Live = Copies(_copies(env, n, ours))
        else:
            live = Vector(env) if isinstance(env, VectorEnv) else Copies([_one("env is", env)])
        try:
            yield live
        except Exception as error:
            if live.envs and not live.has_stepped and (habit := _old_habit(live.envs[0], error)):
                raise TypeError(f"{habit}, as in the old Gym API. {NEW_API}") from error
            raise


def _copies(factory: Callable[[], object], n: int, ours: ExitStack) -> list[Env]:
    """Make up to n environments that are independent of one another."""

    def make() -> Env:
        return _one("env is a function that returns", factory())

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


def layers(env: Env) -> list[Env]:
    """Return the bare environment, then its wrappers from the inside out."""
    return [*layers(env.env), env] if isinstance(env, gymnasium.Wrapper) else [env]


def _one(subject: str, env: object) -> Env:
    """Return `env`, provided that it is one Gymnasium environment."""
    if isinstance(env, Env):
        return env
    found = f"{subject} a {type(env).__name__}"
    if hasattr(env, "observation_space") and not hasattr(env, "num_envs"):
        raise TypeError(f"{found}, perhaps written for the old Gym API. {NEW_API}")
    raise TypeError(
        f"{found}; expected an MDP, an Environment or a vector environment as it is, or a "
        "Gymnasium environment, its id or a function that makes one"
    )


def _old_habit(env: Env, error: Exception) -> str | None:
    """After an error, try each layer from the inside out, and say how one follows the old API."""
    with suppress(Exception):  # it fails for a reason of its own, which `error` shows
        for layer in layers(env):
            name, takes = type(layer).__name__, signature(layer.reset).parameters
            takes_any = any(p.kind == p.VAR_KEYWORD for p in takes.values())
            for keyword in "seed", "options":
                if f"'{keyword}'" in str(error) and keyword not in takes and not takes_any:
                    return f"{name}.reset takes no {keyword}"
            answer = layer.reset(seed=0)
            if not (isinstance(answer, tuple | list) and isinstance(answer[-1], dict)):
                return f"{name}.reset returns a bare observation"
            if len(layer.step(layer.action_space.sample())) == 4:
                return f"{name}.step returns four values"
    return None
