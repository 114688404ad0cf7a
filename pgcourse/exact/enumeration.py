"""Exact answers for any estimator, by trying it on every batch that could be drawn."""

from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from pgcourse._support import require
from pgcourse._support.arrays import Array, ranges, require_room, segment_sums
from pgcourse._support.batching import Estimator, weigh
from pgcourse._support.progress import progress_bar
from pgcourse.episodes import Episodes, Origin
from pgcourse.exact.chain import Chain, action_probabilities
from pgcourse.exact.recursion import Moments
from pgcourse.policies.base import Policy
from pgcourse.problems.mdp import MDP

MOST_BATCHES, LONGEST, MOST_SCORES = 250_000, 1000, 5 * 10**7
RECURSIONS = "exact.total_return_moments, reward_to_go_moments and gae_moments work by recursion"


def enumerate_episodes(mdp: MDP, policy: Policy, theta: ArrayLike) -> tuple[Episodes, Array]:
    """Return every episode that can happen, as one batch, and the probability of each."""
    pi, theta = action_probabilities(mdp, policy, theta), policy.per_run(theta, 1)[0]
    if mdp.reward_std:
        raise _too_much(f"with reward_std={mdp.reward_std:g} a noisy reward can take any value")
    chain = Chain(mdp.replace(horizon=1), pi)  # only its list of steps is used
    choices = np.bincount(chain.state, minlength=mdp.n_states)
    first = choices.cumsum() - choices

    # Grow every unfinished path by each step that can follow it. Finished paths are set aside.
    states = np.flatnonzero(mdp.start)
    probability, over = mdp.start[states], mdp.is_terminal[states]
    tree, finished, n_episodes, n_steps = [], [], 0, 0
    for t in count():
        finished.append((np.full(over.sum(), t), states[over], probability[over]))
        if over.all():
            break
        n_episodes, n_steps = n_episodes + over.sum(), n_steps + t * over.sum()
        branches = choices[states] * ~over
        if mdp.horizon is None and t >= mdp.n_states:
            raise _too_much("with a loop and no horizon there are infinitely many episodes")
        if n_episodes + branches.sum() > MOST_BATCHES:
            raise _too_much(f"there are over {MOST_BATCHES:,} episodes, the limit")
        if t == LONGEST or (n_steps + (t + 1) * branches.sum()) * policy.size > MOST_SCORES:
            raise _too_much(f"the limits are {LONGEST:,} steps and {MOST_SCORES:,} score entries")
        parents, steps = np.arange(len(states)).repeat(branches), ranges(first[states], branches)
        probability = probability[parents] * chain.probability[steps]
        states, over = chain.next_state[steps], chain.ends[steps] | (t + 1 == mdp.horizon)
        tree.append((parents, steps, np.flatnonzero(over)))

    lengths, final_states, probability = map(np.concatenate, zip(*finished, strict=True))
    steps = _read_back(tree, lengths)
    columns = dict(
        states=chain.state[steps], actions=chain.action[steps], rewards=chain.reward[steps]
    )
    endings, origin = (final_states, np.zeros(len(lengths), bool)), Origin(mdp, policy, theta)
    return Episodes.from_steps(columns, lengths, *endings, mdp.gamma, origin), probability


def ordered_batches(probability: Array, batch_size: int) -> tuple[Array, Array]:
    """Return every ordered batch, as (B, N) numbers of episodes, and its probability, (B,).

    `probability` has an entry for each episode, and may hold SymPy expressions.
    """
    n = len(probability)
    if batch_size > MOST_BATCHES or n**batch_size > MOST_BATCHES:
        raise _too_much(f"{n:,} episodes make over {MOST_BATCHES:,} batches of {batch_size}")
    place_values = n ** np.arange(batch_size)[::-1]
    batches = np.arange(n**batch_size)[:, None] // place_values % n  # row b: b's digits in base n
    return batches, probability[batches].prod(axis=1)


def all_estimates(
    mdp: MDP, policy: Policy, theta: ArrayLike, estimator: Estimator, batch_size: int = 1
) -> tuple[Array, Array]:
    """Return the estimate from every ordered batch, (B, D), and its probability, (B,)."""
    batch_size = require.count("batch_size", batch_size)
    require.function("estimator", estimator)
    episodes, probability = enumerate_episodes(mdp, policy, theta)
    batches, probability = ordered_batches(probability, batch_size)
    episodes.column("scores")  # computed once here, and carried into every batch
    stride = max(2**20 // (batch_size * max(episodes.width, 16) * policy.size), 1)
    require_room("the estimates", (len(batches), policy.size), RECURSIONS)
    estimates = np.empty((len(batches), policy.size))
    with progress_bar(len(batches), "batch") as bar:
        for at in range(0, len(batches), stride):
            some = episodes[batches[at : at + stride]]
            weights = weigh(estimator, some)
            terms = (weights if weights.ndim == 2 else weights[:, None]) * some.column("scores")
            estimates[at : at + stride] = segment_sums(terms, some.steps.counts) / batch_size
            bar.update(len(some))
    return estimates, probability


def moments(
    mdp: MDP, policy: Policy, theta: ArrayLike, estimator: Estimator, batch_size: int = 1
) -> Moments:
    """Return the moments of any estimator's estimate from `batch_size` episodes."""
    estimates, probability = all_estimates(mdp, policy, theta, estimator, batch_size)
    mean = probability @ estimates
    return Moments(mean, probability @ (estimates - mean) ** 2)


def _read_back(tree: list[tuple[Array, Array, Array]], lengths: Array) -> Array:
    """Return the steps of every episode, by following the parents back from each leaf."""
    taken, starts = np.empty(lengths.sum(), np.intp), lengths.cumsum() - lengths
    paths = np.empty(0, np.intp)  # those that take step t; the episodes are in order of length
    for t, (parents, steps, leaves) in reversed(list(enumerate(tree))):
        paths = np.concatenate([leaves, paths])
        taken[starts[-len(paths) :] + t], paths = steps[paths], parents[paths]
    return taken


def _too_much(reason: str) -> ValueError:
    return ValueError(f"too much to enumerate: {reason}. {RECURSIONS}")
