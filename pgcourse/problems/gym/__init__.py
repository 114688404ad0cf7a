"""Gymnasium's environments as problems. The library is imported only when one is used."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, TypeAlias

from pgcourse.problems.environments import Environment
from pgcourse.problems.mdp import MDP

if TYPE_CHECKING:
    from gymnasium import Env
    from gymnasium.vector import VectorEnv

Playable: TypeAlias = "MDP | Environment | str | Env | VectorEnv | Callable[[], Env]"


def opened(env: Playable, episodes: int = 1) -> AbstractContextManager[MDP | Environment]:
    """Give `env` as a problem, ready for batches of that many episodes."""
    if isinstance(env, MDP | Environment):
        return nullcontext(env)
    from pgcourse.problems.gym import opening

    return opening.opened(env, episodes)
