"""What each cause means. An audit gives one of these only when an experiment has confirmed it."""

from collections.abc import Iterable

import numpy as np

CAUSES = {
    # Factors.
    "sign flipped": "The sign is flipped, so each update makes the policy worse. A loss, which is "
    "minimised, needs one minus sign; weights and advantages need none.",
    "constant factor": "There is a constant factor. It acts as a change of step size, and does no "
    "other harm.",
    "batch size factor": "It is multiplied or divided by N once too often, as when episodes are "
    "summed and not averaged. The step size then changes with the batch size.",
    "no signal": "The mean is zero on every probe, so nothing is learned.",
    "discount missing": "The outer γᵗ is missing, so late steps count for more than they do in J. "
    "This is common, and it can reverse the update. If it is meant, audit with gamma=1.",
    "discount twice": "The discount γᵗ is applied twice, so late steps count for too little. "
    "Rewards discounted from time 0 already include it.",
    "divided by length": "Each episode is divided by its own length, as in a mean over its steps. "
    "Long episodes then count for less, whether they are good or bad.",
    "divided by total steps": "It takes a mean over the batch's steps, not over its episodes. The "
    "number of steps depends on the actions, so dividing by it is more than a change of scale.",
    "divided by T": "It is divided by the padded length T, as in a mean over all the steps of the "
    "array. T is the longest episode's length, which depends on the actions.",
    "batch std": "The weights are divided by the batch's standard deviation. That depends on the "
    "actions, so quiet batches count for more than those with a rare large return.",
    "episode std": "The weights are divided by a standard deviation within each episode, which "
    "erases the size of what the episode earned.",
    "probability": "It follows ∇π in place of ∇log π: each step is multiplied by its action's "
    "probability, so unlikely actions count for too little.",
    # Which rewards a step is credited with.
    "broadcast": "Every episode is weighted by the batch's mean return, not by its own, as when an "
    "(N, 1) array is broadcast against an (N,) one. Only 1/N of the signal is left.",
    "never sums": "Each step is credited with its own reward, and with no later one. The policy "
    "turns greedy, ignoring what an action leads to.",
    "sums the past": "Each step is credited with the rewards before it, which its action cannot "
    "change, and not with those after it, which it can.",
    "reversed": "The returns are in reverse order: the first step gets the last step's. A list "
    "built backwards has to be turned round.",
    "one step late": "Reward-to-go starts one step late, so an action gets no credit for its own "
    "reward.",
    "last reward dropped": "The last reward is left out. In many problems it is the only one.",
    "integers": "The returns are cut to whole numbers, as happens in an array of integer type.",
    "discount ignored": "Later rewards are summed with no discount, so this is not the gradient of "
    "the discounted J. If that is meant, audit with gamma=1.",
    "fixed gamma": "It discounts by a fixed number, whatever the problem's γ is. Use the γ that it "
    "is given, or tell the audit the number with gamma=.",
    "fades": "Later rewards fade faster than γ says, as in GAE with λ < 1 and a critic of zero. "
    "Nothing makes up the difference, so the policy turns short-sighted.",
    "leak": "Returns leak from one episode into the one before it. How much leaks depends on when "
    "the episode ends, and so on its actions. Start the sum afresh for each episode.",
    # Baselines that see the episode's own future.
    "own sample": "The baseline includes the episode's own return. Each of k episodes that share "
    "a mean keeps only (k - 1)/k of its signal. A baseline from the other episodes keeps it all.",
    "uneven shares": "Here k differs from one state or step to another, so the rare ones are "
    "shrunk most, and the gradient can be turned as well as shortened.",
    "own steps": "The baseline is a mean over steps that include the episode's own, whose returns "
    "depend on the action being judged. Take the mean over the other episodes only.",
    "padding": "The baseline is a mean over the whole (N, T) array, with its padding and the "
    "episode's own steps. Both depend on the actions. Use the other episodes' live steps only.",
    "centred within episode": "The returns are centred within each episode. That erases how good "
    "the episode was as a whole, which is the signal.",
    "same-batch b*": "The baseline is weighted by the scores of the batch it is used on, as b* "
    "is, so it depends on the episode's own actions. Estimate it from the other episodes.",
    # What else a weight sees, apart from rewards.
    "action": "A step's weight has a term that depends on its own or a later action. A baseline "
    "cancels only if it is fixed before the action is chosen.",
    "log-probability": "A step's weight has a term that depends on the probability of its own or a "
    "later action, as with an entropy bonus or a KL penalty. That pursues another objective.",
    "bootstrapping": "A step's weight depends on later states, which its action helps to decide. "
    "If that is bootstrapping, any error in the critic becomes bias.",
    # Where a loss's gradient flows.
    "mask": "The mask is missing somewhere, so steps that are only padding affect the gradient.",
    "not detached": "The baseline is not detached: the policy term's gradient flows into the "
    "values, and through them into any shared parameters. Use detach() or stop_gradient.",
    "critic's loss": "The loss also trains the critic, which here shares the policy's parameters. "
    "That may be meant; audit the policy term alone.",
    "entropy": "There is an entropy term, which pursues another objective. That may be meant; "
    "audit the loss without it.",
    "softmax twice": "The softmax is applied twice: probabilities are treated as logits, so the "
    "log-probabilities are not those of the policy that acted.",
    "raw logits": "Logits are used as log-probabilities, with no log-softmax, so the score lacks "
    "the term that lowers the other actions.",
    "wrong axis": "The softmax is taken over the wrong axis: over steps or rows, not actions.",
    # Departures from a named method.
    "no min": "Its surrogate is the clipped term alone, with no min. It should be the min of the "
    "clipped and unclipped terms.",
    "pooled": "All prompts are pooled into one group. Judge a response against its own prompt's.",
    "standardised": "The advantages are standardised. If that is meant, pass normalize=True.",
    # Batches that fail.
    "batch of one": "It fails on a batch of one episode, as a standard deviation with ddof=1 does "
    "when it has one value; adding a small number does not cure that NaN. pg.train uses batches "
    "of one by default.",
    "equal returns": "It fails on a batch whose returns are all equal, as dividing by their "
    "standard deviation does. Sparse rewards and a nearly settled policy both make that common, "
    "and one such batch ruins theta for good.",
    "one step": "It fails on every batch with an episode of one step, as a standard deviation "
    "taken within the episode does: one value has no spread.",
    # Advantages.
    "limit as end": "A time limit is treated as the end. The task would have gone on, so the last "
    "step should bootstrap from the value of the state that it reached.",
    "reset observation": "At a time limit it bootstraps from the reset observation, which begins "
    "the next episode, and not from the state really reached.",
    "crosses limit": "The sum runs across a time limit, so an episode is credited with the next "
    "one's TD errors. Stop it at either kind of ending.",
    "past the end": "It bootstraps past a termination, as if that were a time limit. Nothing "
    "follows a termination, so the value there is 0.",
    "flags late": "The flags are read one row late: one that marks the start of an episode is "
    "taken to mean that this step ends it.",
}
# A factor counts as a little more than a fault. Other means can come to the plain batch mean.
COSTS = {"constant factor": 1.25, "batch size factor": 1.25, "some factor": 3, "own sample": 0.9}


def explained(names: Iterable[str]) -> dict[str, str]:
    """Return the explanation of each name that has one."""
    return {name: CAUSES[name] for name in names if name in CAUSES}


def simplest(accounts: list[list[str]]) -> list[str]:
    """Of several sets of faults that fit equally well, return what the simplest have in common."""
    costs = [sum(COSTS.get(fault, 1) for fault in sorted(account)) for account in accounts]
    best = [account for account, cost in zip(accounts, costs, strict=True) if cost == min(costs)]
    return [fault for fault in best[0] if all(fault in each for each in best)] if best else []


def factor_causes(scale: dict[int, float]) -> list[str]:
    """Name what a factor on the whole estimate comes to, given its value at each batch size."""
    n, c = np.array(list(scale.items())).T
    if not c.any():
        return ["no signal"]
    flipped = ["sign flipped"] if (c < 0).all() else []
    c = -c if flipped else c
    rules = [("", 1), ("constant factor", c[0])]
    rules += [("batch size factor", c[0] * (n / n[0]) ** power) for power in (1, -1)]
    fitting = [name for name, due in rules if np.allclose(c, due, rtol=2e-5, atol=0)]
    return flipped + list(filter(None, fitting[:1] or ["some factor"]))
