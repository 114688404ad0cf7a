"""The best that any policy can do, if it sees the state and the time."""

import numpy as np

from pgcourse._support.arrays import Array
from pgcourse.exact.chain import NO_RETURN, Chain, backup, require_mdp, spread
from pgcourse.problems.mdp import MDP

ROUNDING = 1e-14  # a smaller gain, as a share of the rewards that make it up, is a tie


def optimal_objective(mdp: MDP) -> float:
    """Return the largest J."""
    V = optimal_values(mdp)
    return float(np.nan_to_num(V[0] if mdp.horizon else V) @ mdp.start)


def optimal_values(mdp: MDP) -> Array:
    """Return the largest V: (S,), or (horizon, S) if there is a horizon."""
    if horizon := require_mdp(mdp).horizon:
        V = np.zeros((horizon + 1, mdp.n_states))
        for t in reversed(range(horizon)):
            V[t] = backup(mdp, mdp.rewards, V[t + 1]).max(axis=1)
        return V[:-1]
    pi = np.full((mdp.n_states, mdp.n_actions), 1 / mdp.n_actions)
    if mdp.gamma < 1:
        return _improve(mdp, mdp.rewards, pi).values()[0, 0]

    # With gamma = 1 only a policy that ends has values. So start from the one that ends soonest.
    anywhere = Chain(mdp.replace(horizon=1), pi[None])
    probability, _, _, ends = mdp.outcomes
    _improve(mdp.replace(gamma=1 - 1e-9), (probability * ends).sum(axis=2), pi)
    best = _improve(mdp, mdp.rewards, pi)
    V = best.values()[0, 0]
    endless = best.undefined | _can_stall(mdp, V, best.solve(1, best.mean(abs(best.reward))))
    if (reached := np.flatnonzero(endless & anywhere.reachable)).size:
        raise ValueError(f"from state {reached[0]} the best policy may never end, so {NO_RETURN}")
    return np.where(spread(anywhere.flow, endless), np.nan, V)


def _improve(mdp: MDP, rewards: Array, pi: Array) -> Chain:
    """Policy iteration, in place. It changes only for a strict gain, so episodes still end."""
    tried = set()
    while True:
        tried.add(hash(pi.tobytes()))
        chain = Chain(mdp, pi[None])
        # The same sums over the rewards' sizes say how much rounding each Q may hold.
        Q, size = (
            backup(mdp, r, chain.solve(mdp.gamma, (pi * r).sum(axis=1)))
            for r in (rewards, abs(rewards))
        )
        at_least, at_most = Q - ROUNDING * size, Q + ROUNDING * size
        better = (at_least.max(axis=1) > (pi * at_most).sum(axis=1)) & ~chain.undefined
        pi[better] = np.eye(mdp.n_actions)[at_least[better].argmax(axis=1)]
        if hash(pi.tobytes()) in tried:
            return chain


def _can_stall(mdp: MDP, V: Array, size: Array) -> Array:
    """Mark the losing states in which a loop of actions that cost nothing beats any ending."""
    probability, after, _, ends = mdp.outcomes
    free = backup(mdp, mdp.rewards, V) >= (V - 1e3 * ROUNDING * size)[:, None]
    inside = -1e3 * ROUNDING * size > V
    while True:
        stays = (free & ((inside[after] & ~ends) | (probability == 0)).all(axis=2)).any(axis=1)
        if stays[inside].all():
            return inside
        inside &= stays
