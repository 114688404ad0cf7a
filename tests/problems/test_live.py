"""What is played is what was passed, by every route."""

import random
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from numpy.testing import assert_allclose, assert_array_equal
from oracle import assert_mean

import pgcourse as pg


class Arms(gymnasium.Env):
    """Arms pay 1 with chance 0.3 and 0.7, drawn from a generator that ignores the seed."""

    observation_space, action_space = spaces.Discrete(1), spaces.Discrete(2)

    def __init__(self):
        self.rng, self.seeds, self.closed = np.random.default_rng(0), [], False

    def reset(self, seed=None, options=None):
        self.seeds.append(seed)
        return 0, {}

    def step(self, action):
        return 0, float(self.rng.random() < (0.3, 0.7)[action]), True, False, {}

    def close(self):
        self.closed = True


class Stairs(gymnasium.Env):
    """Climbs from 1 until action 6 or step 4, reusing one array. A step past the end fails."""

    observation_space, action_space = spaces.Box(0, 9, (1,)), spaces.Discrete(2, start=5)

    def reset(self, seed=None, options=None):
        self.height, self.over = np.ones(1, np.float32), False
        return self.height, {}

    def step(self, action):
        assert not self.over
        self.height += 1
        self.over = action == 6 or self.height[0] == 4
        return self.height, 1, action == 6, self.height[0] == 4, {}


def play(env, n=200, inputs=1):
    policy = pg.MLPPolicy(inputs, ())
    return pg.rollout(env, policy, np.zeros(policy.size), n, seed=0)


@pytest.mark.parametrize("route", [lambda env: env, lambda env: lambda: env, lambda _: Arms])
def test_a_generator_of_the_environments_own_keeps_drawing(route):
    env = Arms()
    episodes = play(route(env))
    for arm, chance in enumerate((0.3, 0.7)):
        assert_mean(episodes.rewards[episodes.actions == arm], chance)
    assert not env.closed


def closed_over():
    rng = np.random.default_rng(0)
    return lambda: rng.random()


@pytest.mark.parametrize(
    "dice",
    [closed_over, lambda: random.Random(0).random, lambda: spaces.Box(0, 1, (), seed=0).sample],
)
def test_a_generator_held_deep_inside_each_copy_keeps_drawing(dice):
    def factory():
        env = Arms()
        env.rng = SimpleNamespace(random=dice())
        return env

    episodes = play(factory)
    assert_mean(episodes.rewards[episodes.actions == 0], 0.3)


def test_a_generator_made_by_the_first_reset_keeps_drawing():
    class Late(Arms):
        def __init__(self):
            self.rng, self.seeds = None, []

        def reset(self, seed=None, options=None):
            self.rng = self.rng or np.random.default_rng(0)
            return super().reset(seed)

    episodes = play(Late)
    assert_mean(episodes.rewards[episodes.actions == 0], 0.3)


def test_one_video_recorder_sees_every_episode():
    class Recorder(wrappers.RecordVideo):
        """Writes nothing, and so needs no video library."""

        recorded_frames = ()
        __init__, close = gymnasium.Wrapper.__init__, gymnasium.Wrapper.close
        reset, step = gymnasium.Wrapper.reset, gymnasium.Wrapper.step

    made = []

    def factory():
        made.append(env := Arms())
        env.rng = np.random.default_rng(len(made))
        return Recorder(env)

    play(factory, 5)
    assert len(made[0].seeds) == 5


def test_wrappers_and_attributes_are_the_users_own():
    env = wrappers.NormalizeObservation(gymnasium.make("CartPole-v1"))
    env.unwrapped.x_threshold = -1
    assert_array_equal(play(env, 10, inputs=4).lengths, 1)
    assert env.obs_rms.count == pytest.approx(20, abs=0.01)  # ten resets and ten steps


def test_a_factorys_copies_are_closed_and_never_stepped_past_their_end():
    made, closed = [], []

    def factory():
        made.append(env := Stairs())
        env.close = lambda: closed.append(env)
        return env

    episodes = play(factory, 600)
    assert_array_equal(episodes.states[..., 0], [1, 2, 3] * episodes.alive)
    assert_array_equal(episodes.final_states[:, 0], episodes.lengths + 1)
    assert_mean(episodes.lengths, 1.75)
    assert len(made) > 2
    assert set(made) == set(closed)


def test_a_reward_may_be_an_array_of_one_number():
    env = wrappers.TransformReward(Stairs(), lambda reward: np.array([2 * reward]))
    episodes = play(env, 5)
    assert_array_equal(episodes.rewards, 2 * episodes.alive)


def test_seeds_fit_in_31_bits():
    single, vector = Arms(), SyncVectorEnv([Arms] * 3)
    play(single, 50), play(vector, 50)
    seeds = [seed for env in (single, *vector.envs) for seed in env.seeds if seed is not None]
    assert 2**30 < max(seeds) < 2**31
    assert not vector.closed


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("other", AutoresetMode)
def test_another_vector_environment_does_not_change_the_autoreset_mode(mode, other):
    vector = SyncVectorEnv([Stairs] * 5, autoreset_mode=mode)
    SyncVectorEnv([Stairs], autoreset_mode=other)
    episodes = play(vector, 20)
    assert_array_equal(episodes.final_states[:, 0], episodes.lengths + 1)


class Echo(Arms):
    action_space = spaces.Box(-3, 3, (1, 1), int)

    def step(self, action):
        assert self.action_space.contains(action)
        return 0, action.item(), True, False, {}


@pytest.mark.parametrize(("mean", "taken"), [(0.95, 1), (-1.6, -2), (0.4, 0), (7, 3)])
def test_integer_box_actions_are_rounded_to_the_nearest(mean, taken):
    policy, theta = pg.GaussianPolicy(1), [0, mean, -20]
    for env in Echo(), SyncVectorEnv([Echo]):
        assert_array_equal(pg.rollout(env, policy, theta, 2, seed=0).rewards, taken)
    assert policy.act(theta, 0, env=Echo()).tolist() == [[taken]]


@pytest.mark.parametrize(
    "route", [lambda c: c(), lambda c: wrappers.TimeLimit(c(), 5), lambda c: SyncVectorEnv([c] * 2)]
)
@pytest.mark.parametrize(
    ("methods", "words"),
    [
        (dict(reset=lambda self: 0), "reset takes no seed"),
        (dict(reset=lambda self, **_: 0), "bare observation"),
        (dict(reset=lambda self, **_: np.zeros(2)), "bare observation"),
        (dict(step=lambda self, action: (0, 1, True, {})), "four values"),
    ],
)
def test_the_old_gym_api_is_named(route, methods, words):
    with pytest.raises(TypeError, match=f"Old.*{words}.*old Gym API"):
        play(route(type("Old", (Arms,), methods)))


def test_a_reset_without_options_fails_only_under_a_wrapper():
    env = type("Old", (Stairs,), dict(reset=lambda self, seed: Stairs.reset(self)))()
    assert play(env, 3).lengths.all()
    with pytest.raises(TypeError, match=r"Old\.reset takes no options"):
        play(wrappers.TimeLimit(env, 5))


def test_an_unrelated_error_is_not_blamed_on_the_old_api():
    class PassOn(gymnasium.Wrapper):
        def reset(self, **keywords):
            return self.env.reset(**keywords)

    env = PassOn(type("Old", (Stairs,), dict(reset=lambda self, seed: Stairs.reset(self)))())
    with pytest.raises(ValueError, match="inputs=3"):
        play(env, inputs=3)


def test_an_error_after_play_began_leaves_the_environment_alone():
    env = Arms()
    with pytest.raises(ZeroDivisionError):
        pg.train(env, pg.MLPPolicy(1, ()), lambda _: 1 / 0, batch_size=3)
    assert len(env.seeds) == 3


def test_a_fault_of_the_environments_own_is_left_as_it_is():
    with pytest.raises(ValueError, match="invalid literal"):
        play(type("Broken", (Arms,), dict(step=lambda self, action: int("x")))())


class Toll(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 0.1, *rest


class Patient(wrappers.TimeLimit):
    def step(self, action):
        return self.env.step(action)


def moved_start():
    env = FrozenLakeEnv()
    env.reset = lambda **_: (14, {})
    return env


@pytest.mark.parametrize("make", [Toll, moved_start, lambda: Patient(FrozenLakeEnv(), 3)])
def test_a_table_is_refused_if_other_code_steps_or_resets(make):
    with pytest.raises(ValueError, match=r"(step|reset) may do.*from_outcomes"):
        pg.MDP.from_gymnasium(make())


def test_a_subclass_that_only_builds_its_table_is_read_with_its_time_limit():
    class Pond(FrozenLakeEnv):
        def __init__(self):
            super().__init__(desc=["SG"], is_slippery=False)

    mdp = pg.MDP.from_gymnasium(wrappers.TimeLimit(Pond(), 3))
    assert_allclose(pg.exact.objective(mdp, pg.SoftmaxPolicy.blind(mdp), [0] * 4), 1 - 0.75**3)
