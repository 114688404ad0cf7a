"""Exercises for notebook 09: actor-critic."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import sympy as sp

from pgcourse import exact, problems
from pgcourse.estimators import returns_to_go
from pgcourse.homework import (
    Construct,
    Debug,
    Derive,
    Implement,
    Mistake,
    Predict,
    Rejected,
    numbers,
)
from pgcourse.policies.linear import SoftmaxPolicy

LIMIT_AS_END = (
    "Treats a time limit as the end",
    "A truncated episode would have gone on, so the state that it stopped in still has a value. "
    "Counting that as 0 tells the agent that the world ends there.",
)
END_AS_LIMIT = (
    "Treats the end as a time limit",
    "Nothing follows a termination, whatever the critic says of the last state. Bootstrapping "
    "there credits the agent with rewards that it can never collect.",
)
SWAPPED = (
    "Swaps termination and truncation",
    "It bootstraps where nothing follows, and counts 0 where the episode would have gone on.",
)

OUTER_DISCOUNT = (
    "Discounts from the start of the episode",
    "Each advantage counts time from its own step. The outer γᵗ is applied later, in the weight.",
)
INTEGERS = (
    "Result inherits the integer type",
    "np.zeros_like of integers holds integers, and drops every fraction put in it.",
)

K = sp.Symbol("K", integer=True, positive=True)
gamma = sp.Symbol("gamma", positive=True)


def one_episode_gae(
    rewards: np.ndarray, values: np.ndarray, gamma: float, lam: float
) -> np.ndarray:
    deltas = rewards + gamma * np.append(values[1:], 0) - values
    A, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        A[t] = later = deltas[t] + gamma * lam * later
    return A


def _deltas(rewards: np.ndarray, values: np.ndarray, gamma: float, end: float = 0) -> np.ndarray:
    return rewards + gamma * np.append(values[1:], end) - values


def _in_the_rewards_type(
    rewards: np.ndarray, values: np.ndarray, gamma: float, lam: float
) -> np.ndarray:
    """Return GAE by a loop that reads each later advantage back from np.zeros_like(rewards)."""
    A = np.zeros(len(rewards) + 1, rewards.dtype)
    for t, delta in reversed(list(enumerate(_deltas(rewards, values, gamma)))):
        A[t] = delta + gamma * lam * A[t + 1]
    return A[:-1]


def _fixed_discounts(solution: Callable[..., np.ndarray]) -> Iterator[Mistake]:
    """Yield a solution, whose last argument but one is γ, with each likely number in its place."""

    def fixed_at(discount: float) -> Callable[..., np.ndarray]:
        return lambda *case: solution(*case[:-2], discount, case[-1])

    for discount in 0.5, 0.9, 0.95, 0.99, 1:
        why = f"These are the results for γ = {discount}, whatever `gamma` is. Use the argument."
        yield Mistake("Ignores the γ that it is given", why, fixed_at(discount))


def _episodes(rng: np.random.Generator) -> Iterator[tuple]:
    for steps in 1, 2, 3, 5, 8:
        for discount, lam in (0.5, 0.5), (1.0, 0.5), (0.5, 1.0), (0.9, 0.0), (0.9, 0.8):
            yield rng.integers(-3, 6, steps), rng.integers(1, 9, steps), discount, lam
    yield np.array([0.5, -1.5, 2.5]), np.array([1.5, -0.5, 0.25]), 0.9, 0.8


def starting_stream_gae(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    result, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        done = terminated[t] or truncated[t]
        delta = rewards[t] + gamma * next_values[t] * (1 - done) - values[t]
        result[t] = later = delta + gamma * lam * later * (1 - done)
    return result


def stream_gae(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    gamma: float,
    lam: float,
) -> np.ndarray:
    A, later = np.zeros(len(rewards)), 0.0
    for t in reversed(range(len(rewards))):
        has_future = not terminated[t]
        same_episode = not (terminated[t] or truncated[t])
        delta = rewards[t] + gamma * next_values[t] * has_future - values[t]
        A[t] = later = delta + gamma * lam * later * same_episode
    return A


# A rule maps (terminated, truncated) to the steps at which something is switched off. Beside each
# stand the name of its mistake and why it matters; the right rule has none.
Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]
NO_BOOTSTRAP: list[tuple[Rule, tuple[str, ...]]] = [
    (lambda end, cut: end, ()),
    (lambda end, cut: end | cut, LIMIT_AS_END),
    (lambda end, cut: np.zeros_like(end), END_AS_LIMIT),
    (lambda end, cut: cut, SWAPPED),
    (
        lambda end, cut: end & ~cut,
        (
            "Treats the end as a time limit when both flags are set",
            "A pole that falls on the last permitted step has still fallen.",
        ),
    ),
]
RESETS: list[tuple[Rule, tuple[str, ...]]] = [
    (lambda end, cut: end | cut, ()),
    (
        lambda end, cut: np.zeros_like(end),
        (
            "Never resets the running sum",
            "The sum carried back through the stream must start afresh at each episode's last "
            "step. Otherwise actions are credited with the TD errors of every later episode.",
        ),
    ),
    (
        lambda end, cut: end,
        (
            "Lets advantages leak across a truncation",
            "The running sum is not reset there. The step after a truncation belongs to another "
            "episode, whose TD errors this one's actions did not cause.",
        ),
    ),
    (
        lambda end, cut: cut,
        (
            "Lets advantages leak across a termination",
            "The running sum is not reset there. The step after a termination belongs to another "
            "episode, whose TD errors this one's actions did not cause.",
        ),
    ),
]


def _stream(worthless: Rule, resets: Rule) -> Callable[..., np.ndarray]:
    """Return a `stream_gae` with other rules for its bootstrap and for its running sum."""

    def variant(
        rewards: np.ndarray,
        values: np.ndarray,
        next_values: np.ndarray,
        terminated: np.ndarray,
        truncated: np.ndarray,
        gamma: float,
        lam: float,
    ) -> np.ndarray:
        next_values = np.where(worthless(terminated, truncated), 0, next_values)
        never, cuts = np.zeros_like(terminated), resets(terminated, truncated)
        return stream_gae(rewards, values, next_values, never, cuts, gamma, lam)

    return variant


def _wrong_rules() -> Iterator[Mistake]:
    """Yield each pair of rules as a mistake, but for the right pair and the starter's."""
    for (worthless, first), (resets, second) in product(NO_BOOTSTRAP, RESETS):
        if second or first not in [(), LIMIT_AS_END]:
            names, whys = zip(*filter(None, [first, second]), strict=True)
            name = ", and ".join(names).capitalize()
            yield Mistake(name, " ".join(whys), _stream(worthless, resets))


def _streams(rng: np.random.Generator) -> Iterator[tuple]:
    """Yield streams whose steps go on (.), terminate (E), are truncated (C) or do both (B)."""
    patterns = ["C", "E", "B", ".C", ".E", "CE", "EC", "BC", "E..", ".C.E", ".E..C", "..B.C.E"]
    for (discount, lam), pattern in product([(0.5, 0.5), (0.9, 0.8), (1.0, 1.0)], patterns):
        marks = np.array(list(pattern))
        rewards, values, finals = rng.integers(1, 9, (3, len(marks))).astype(float)
        next_values = np.where(marks == ".", np.append(values[1:], finals[-1]), finals)
        flags = np.isin(marks, ["E", "B"]), np.isin(marks, ["C", "B"])
        yield rewards, values, next_values, *flags, discount, lam


def _reverses_the_update(example: object) -> tuple[bool, str]:
    values = np.append(numbers(example, "The critic's values", (3,)), 0)
    corridor = problems.corridor()
    setting = corridor, SoftmaxPolicy.coin(corridor), np.zeros(1)
    errors = np.abs(values - exact.state_values(*setting))
    if np.abs(values).max() <= 1:
        raise Rejected("Give the values themselves, not their errors.")
    if errors.max() > 1 + 1e-9:
        raise Rejected(
            f"Every value should be within 1 of the truth, but state {errors.argmax()} is out by "
            f"{errors.max():.4g}."
        )
    mean = round(float(exact.gae_moments(*setting, values, 0).mean[0]), 9) + 0.0
    account = f"The true gradient is 2, and the estimate's mean is {mean:.4g}."
    if mean <= -0.1:
        return True, account
    account += " It must be −0.1 or less."
    if mean > 2:
        account += " These errors push it up, so their opposites would push it down."
    elif mean < 2:
        account += " These errors push it down, but not far enough. Each state's error can help."
    return False, account


def n_step_advantages(
    rewards: np.ndarray, values: np.ndarray, truncated: bool, gamma: float, n: int
) -> np.ndarray:
    T = len(rewards)
    last = values[T] if truncated else 0.0
    deltas = rewards + gamma * np.append(values[1:T], last) - values[:T]
    windows = [deltas[t : t + n] for t in range(T)]  # a slice stops at the end by itself
    return np.array([window @ gamma ** np.arange(len(window)) for window in windows])


def _n_step(
    on_critic: Callable[[float, int, int], float] = lambda gamma, n, taken: gamma**taken,
    on_rewards: Callable[[float, int, np.ndarray], np.ndarray] = lambda gamma, t, k: gamma**k,
) -> Callable[..., np.ndarray]:
    """Return an `n_step_advantages` with other factors on the critic, or on reward t + k."""

    def variant(
        rewards: np.ndarray, values: np.ndarray, truncated: bool, gamma: float, n: int
    ) -> np.ndarray:
        T = len(rewards)
        V = np.append(values[:T], values[T] * truncated)
        A = np.zeros(T)
        for t in range(T):
            m = min(n, T - t)
            seen = rewards[t : t + m] @ on_rewards(gamma, t, np.arange(m))
            A[t] = seen + on_critic(gamma, n, m) * V[t + m] - V[t]
        return A

    return variant


def _cut_episodes(rng: np.random.Generator) -> Iterator[tuple]:
    for steps, n in (1, 1), (2, 1), (2, 2), (2, 3), (3, 2), (4, 2), (5, 3), (4, 9), (7, 4):
        for truncated in False, True:
            yield rng.integers(1, 6, steps), rng.integers(1, 9, steps + 1), truncated, 0.5, n
    for truncated, discount in product([False, True], [0.9, 1.0]):
        yield np.array([0.5, -1.5, 2.5]), np.array([1.5, -0.5, 0.25, 2]), truncated, discount, 2


EXERCISES = [
    Predict(
        "9.1",
        "A TD error by hand",
        "easy",
        2,
        answer=-1,
        mistakes=[
            Mistake("Leaves out the discount", "The next state is a step away, so γ applies.", 2),
            Mistake(
                "Stops at the new forecast",
                "That is what the critic expects now. The error compares it with what the critic "
                "expected before the step.",
                4,
            ),
            Mistake("Flips the sign", "The error is the new forecast less the old one.", 1),
            Mistake("Leaves out the reward", "The new forecast includes what was just paid.", -2),
            Mistake(
                "Discounts the wrong terms",
                "Only the next state's value lies in the future, so only it is discounted.",
                1.5,
            ),
            Mistake(
                "Discounts the reward too", "The reward is paid now, and counts in full.", -1.5
            ),
            Mistake("Discounts the state that was left", "γ belongs to the state reached.", 4.5),
            Mistake("Swaps the two states", "The agent left the state that is worth 5.", -2.5),
        ],
        hints=[
            "Before the step the critic forecast 5. What is the forecast after it?",
            "The new forecast is the reward, plus γ times the value of the state reached.",
        ],
        explanation=r"""
            $\delta = 1 + 0.5 \times 6 - 5 = -1$. The agent was paid, and reached a state worth
            more than the one it left, and still the action is discouraged: to justify a forecast
            of 5, the next state had to be worth 8.
        """,
    ),
    Implement(
        "9.2",
        "GAE for one episode",
        "medium",
        8,
        answer=one_episode_gae,
        cases=_episodes,
        mistakes=[
            Mistake(
                "Bootstraps past the end",
                "The episode has terminated, so the value after its last step is 0. It is not "
                "the last state's value over again.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g, v[-1]), g * lam),
            ),
            Mistake(
                "Wraps round to the first state",
                "The value after the last step is 0, but np.roll brings the first one there.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g, v[0]), g * lam),
            ),
            Mistake(
                "Fades by λ alone",
                "Later TD errors are discounted as well as faded. Without γ they do not "
                "telescope, and λ = 1 is no longer the reward-to-go less the value.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g), lam),
            ),
            Mistake(
                "Ignores λ",
                "Every later TD error then counts in full, which is the case λ = 1.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g), g),
            ),
            Mistake(
                "Leaves γ out of the TD error",
                "The next state's value is a step away, and must be discounted.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, 1), g * lam),
            ),
            Mistake(
                "Sums the past",
                "An action answers for the surprises that come after it. Run the loop backwards.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g)[::-1], g * lam)[::-1],
            ),
            Mistake(
                "Stops at the TD errors",
                "They are the case λ = 0. Each step also takes a share of the later ones.",
                lambda r, v, g, lam: _deltas(r, v, g),
            ),
            Mistake(*INTEGERS, lambda r, v, g, lam: one_episode_gae(r, v, g, lam).astype(r.dtype)),
            Mistake(
                INTEGERS[0],
                f"{INTEGERS[1]} The loop then carries each loss back to the earlier steps.",
                _in_the_rewards_type,
            ),
            Mistake(
                "Leaves the result reversed",
                "The loop runs backwards, so a list that it appends to must be turned round.",
                lambda r, v, g, lam: one_episode_gae(r, v, g, lam)[::-1],
            ),
            Mistake(
                "Adds the values back",
                "That is the critic's target. An advantage is measured from the state's value.",
                lambda r, v, g, lam: one_episode_gae(r, v, g, lam) + v,
            ),
            Mistake(
                *OUTER_DISCOUNT,
                lambda r, v, g, lam: one_episode_gae(r, v, g, lam) * g ** np.arange(len(r)),
            ),
            Mistake(
                "Fades from the start of the episode",
                "The power of γλ is k − t, so that a step's own TD error counts in full.",
                lambda r, v, g, lam: one_episode_gae(r, v, g, lam) * (g * lam) ** np.arange(len(r)),
            ),
            Mistake(
                "Skips the last step",
                "The last step has a TD error too. Only the value after it is 0.",
                lambda r, v, g, lam: returns_to_go(np.append(_deltas(r, v, g)[:-1], 0), g * lam),
            ),
            Mistake(
                "Skips the first step",
                "A range stops short of its end, so a backward loop must run to −1.",
                lambda r, v, g, lam: np.append(0, one_episode_gae(r, v, g, lam)[1:]),
            ),
            Mistake(
                "Looks only one TD error ahead",
                "Add the next step's advantage, which holds all the later errors.",
                lambda r, v, g, lam: (d := _deltas(r, v, g)) + g * lam * np.append(d[1:], 0),
            ),
            Mistake(
                "Leaves the old forecast out of the TD error",
                "A TD error is a change of forecast, so the state's own value is subtracted.",
                lambda r, v, g, lam: returns_to_go(_deltas(r, v, g) + v, g * lam),
            ),
            Mistake(
                "Reads past the last step",
                "The arrays have no entry T. After the last step, the value and the advantage "
                "are both 0.",
                lambda r, v, g, lam: v[len(r)],
            ),
            *_fixed_discounts(one_episode_gae),
        ],
        hints=[
            "Find all the TD errors first. `np.append(values[1:], 0)` is the value of each "
            "step's next state.",
            r"Go backwards, carrying one number: $\hat A_t = \delta_t + \gamma\lambda\,"
            r"\hat A_{t+1}$, with 0 after the last step.",
        ],
        explanation=r"""
            This is the reward-to-go loop with two substitutions: TD errors for rewards, and
            $\gamma\lambda$ for $\gamma$. The discount appears twice, once inside each TD error
            and once between them, and both are needed for the values to cancel at $\lambda = 1$.
        """,
    ),
    Predict(
        "9.3",
        "Which clock is real?",
        "easy",
        3,
        answer="C",
        mistakes=[
            Mistake(
                LIMIT_AS_END[0],
                "The robot is meant to walk on. Its reset is our convenience, and no part of "
                "what we are asking for.",
                "A",
            ),
            Mistake(*SWAPPED, "B"),
            Mistake(
                END_AS_LIMIT[0],
                "The final whistle is a rule of the game. However promising the position, no "
                "goal can come of it.",
                "D",
            ),
        ],
        hints=[
            "Both stop by the clock, so the clock cannot be what decides.",
            "Ask of each: do rewards after the stop belong to the return that we want maximised?",
        ],
        explanation="""
            The match has a horizon: it terminates, and the value after it is 0. Its critic should
            see the clock, since a position is worth less with a minute left. The robot's episode
            is truncated, so its last TD error bootstraps from the state that it had reached.
        """,
    ),
    Debug(
        "9.4",
        "One flag for two jobs",
        "medium",
        10,
        answer=stream_gae,
        bug=Mistake(
            "Treats a truncation as a termination",
            "A time limit ends the record of an episode, but the state that was reached still"
            " has a value.",
            starting_stream_gae,
        ),
        cases=_streams,
        mistakes=[
            *_wrong_rules(),
            Mistake(
                "Resets the running sum one step too early",
                "The flags at t say whether step t + 1 belongs to another episode. Your sum is "
                "cut by the flags of the step after.",
                _stream(lambda end, cut: end, lambda end, cut: np.append((end | cut)[1:], True)),
            ),
            Mistake(
                "Bootstraps from the next entry of the stream",
                "After a truncation, values[t + 1] belongs to the next episode's first state.",
                lambda r, v, after, *rest: stream_gae(r, v, np.append(v[1:], after[-1]), *rest),
            ),
            *_fixed_discounts(stream_gae),
        ],
        hints=[
            "`done` is used twice. Say in words what question each use is asking.",
            "One asks whether the next state has any value. The other asks whether the next "
            "entry belongs to the same episode. After a truncation the answers differ.",
        ],
        explanation="""
            The bug treats a time limit as the end. Only termination makes the next state
            worthless, so only `terminated` may switch off the bootstrap. But either flag starts
            a new episode, so both must stop the recursion. Changing `done` to `terminated`
            throughout mends the first line and breaks the second.
        """,
    ),
    Construct(
        "9.5",
        "A good critic that points the wrong way",
        "medium",
        10,
        answer=[-11, -11, -5],
        validate=_reverses_the_update,
        hints=[
            "The mean is linear in the three errors. Find what an error of 1 does in each state "
            "alone, as the lesson did for state 2.",
            "A state that is overvalued attracts the moves that lead into it. Which states are "
            "entered mostly by pressing left, and which by pressing right?",
        ],
        explanation=r"""
            Each move into a state carries that state's error, times the visits to the state
            that it leaves, its probability $\frac12$ and its score $\pm\frac12$. With visits
            $(6, 4, 2)$, the mean is $2 - \frac12 e_0 + e_1 - e_2$. Errors of $(1, -1, 1)$ make it
            $-\frac12$. No value is out by more than a sixth, but the actor lives on the
            *differences* between values, and those are small too.
        """,
    ),
    Derive(
        "9.6",
        "What the misled critic believes",
        "medium",
        10,
        answer=K / (K - (K - 1) * gamma),
        symbols=[K, gamma],
        mistakes=[
            Mistake(
                "Gives the true value",
                "That is where a critic settles if it bootstraps at the cap. This one counts 0 "
                "there, so its last TD error differs from the others.",
                1 / (1 - gamma),
            ),
            Mistake(
                "Gives the return of K steps",
                "That is the value on the first step, to a critic that can see the clock. This "
                "one has a single number for all K steps.",
                (1 - gamma**K) / (1 - gamma),
            ),
            Mistake(
                "Counts one step too many",
                "The step that hits the cap is one of the K.",
                (K + 1) / (K + 1 - K * gamma),
            ),
            Mistake(
                "Drops the last step's reward",
                "The last step is still paid. Only the value after it is taken as 0.",
                (K - 1) / (K - (K - 1) * gamma),
            ),
            Mistake(
                "Drops the last step's own value",
                "Only the value after the last step is 0. The one before it is still subtracted.",
                K / ((K - 1) * (1 - gamma)),
            ),
            Mistake(
                "Averages the rewards-to-go",
                "That is where the critic settles at λ = 1. TD learning uses one reward a step.",
                (1 - gamma * (1 - gamma**K) / (K * (1 - gamma))) / (1 - gamma),
            ),
        ],
        hints=[
            r"All but one of the steps have the TD error $1 + \gamma v - v$. What is the last's?",
            "Add up the $K$ errors, set the sum to zero, and solve for $v$.",
        ],
        explanation=r"""
            The errors sum to $(K - 1)(1 + \gamma v - v) + (1 - v) = 0$, so
            $v = 1 / \big(1 - \gamma (1 - 1/K)\big)$. That is the true value under a smaller
            discount, $\gamma (1 - 1/K)$: unable to see the clock, the critic concludes that each
            step has one chance in $K$ of being the last. With $\gamma = 0.99$ and $K = 100$ it
            believes about 50, when the truth is 100.
        """,
    ),
    Implement(
        "9.7",
        "Look n steps ahead",
        "hard",
        15,
        answer=n_step_advantages,
        cases=_cut_episodes,
        mistakes=[
            Mistake(*LIMIT_AS_END, lambda r, v, cut, g, n: n_step_advantages(r, v, False, g, n)),
            Mistake(*END_AS_LIMIT, lambda r, v, cut, g, n: n_step_advantages(r, v, True, g, n)),
            Mistake(*SWAPPED, lambda r, v, cut, g, n: n_step_advantages(r, v, not cut, g, n)),
            Mistake(
                "Discounts by n steps when fewer were taken",
                "Near the end the final state is fewer than n steps away.",
                _n_step(lambda gamma, n, taken: gamma**n),
            ),
            Mistake(
                "Discounts the critic's value by one step only",
                "The state whose value is used lies beyond all the rewards that were summed.",
                _n_step(lambda gamma, n, taken: gamma),
            ),
            Mistake(
                "Does not discount the critic's value",
                "It stands for rewards that come later than all of those that were summed.",
                _n_step(lambda gamma, n, taken: 1),
            ),
            Mistake(
                "Returns the target, not the advantage",
                "An advantage is measured from the value of the step's own state.",
                lambda r, v, cut, g, n: n_step_advantages(r, v, cut, g, n) + v[:-1],
            ),
            Mistake(
                "Discounts the critic's value by one step too few",
                "The last reward summed has one γ fewer than the state that follows it.",
                _n_step(lambda gamma, n, taken: gamma ** (taken - 1)),
            ),
            Mistake(
                "Never bootstraps",
                "The value of the state reached stands in for the rewards that were left out.",
                _n_step(lambda gamma, n, taken: 0),
            ),
            Mistake(
                "Never bootstraps in an episode that terminated",
                "Only the final state is worth 0. A window that stops earlier still has a future.",
                lambda r, v, cut, g, n: _n_step(lambda g, n, m: cut * g**m)(r, v, cut, g, n),
            ),
            Mistake(
                "Does not discount the rewards",
                "Each reward after the first is a step further off.",
                _n_step(on_rewards=lambda gamma, t, k: np.ones(len(k))),
            ),
            Mistake(
                "Discounts the rewards from the start of the episode",
                "The power of γ counts steps from t, so that the first reward counts in full.",
                _n_step(on_rewards=lambda gamma, t, k: gamma ** (t + k)),
            ),
            Mistake(
                *OUTER_DISCOUNT,
                lambda r, v, cut, g, n: n_step_advantages(r, v, cut, g, n) * g ** np.arange(len(r)),
            ),
            Mistake(
                "Takes one reward too many",
                "The n rewards are those from t to t + n − 1.",
                lambda r, v, cut, g, n: n_step_advantages(r, v, cut, g, n + 1),
            ),
            Mistake(
                *INTEGERS,
                lambda r, v, cut, g, n: n_step_advantages(r, v, cut, g, n).astype(r.dtype),
            ),
            *_fixed_discounts(n_step_advantages),
        ],
        hints=[
            "From step `t` you can take `min(n, T - t)` steps. Decide first what the final state "
            "is worth, and leave the caller's array unchanged.",
            "By telescoping, the answer is also a discounted sum of at most `n` TD errors, and "
            "only the episode's last TD error depends on `truncated`.",
        ],
        explanation=r"""
            By telescoping, the $n$-step advantage is $\sum_{k < n} \gamma^k \delta_{t+k}$, so the
            ending needs care in one place only, the last TD error. Where GAE fades the later
            errors out, this keeps $n$ of them whole and drops the rest. Notice that in a
            truncated episode no $n$, however large, frees the estimate from the critic.
        """,
    ),
]
