"""The sweep behind notebook 12's settings for Acrobot-v1: python -m benchmarks.sweep_12.

Every run trains on 200 episodes, and is scored by the mean length of 20 fresh ones. Each printed
line holds one setting's scores in order, and the notebook plots them. Each recipe's best step size,
by the runs that pass, is then tried again on another seed. Last comes a control for the critic's
discount: the first recipe with that discount, on both seeds. It takes about six minutes.
"""

from functools import partial

import numpy as np

import pgcourse as pg

TASK, PASS_MARK, RUNS = "Acrobot-v1", 100, 20
LINEAR, NETWORK = (pg.MLPPolicy(inputs=6, hidden=hidden, actions=3) for hidden in [(), (32,)])
CRITIC = pg.learned.MLPCritic(lam=0.9)
RECIPES = {  # policy, estimator, discount and step sizes
    "linear, leave-one-out": (LINEAR, pg.estimators.leave_one_out, 1.0, (0.05, 0.2, 0.8)),
    "linear, critic": (LINEAR, CRITIC, 0.99, (0.03, 0.1, 0.3)),
    "network, critic": (NETWORK, CRITIC, 0.99, (0.01, 0.03, 0.1)),
}
CONTROL = {"linear, leave-one-out, discounted": (LINEAR, pg.estimators.leave_one_out, 0.99, (0.2,))}


def passes(recipe: str, step_size: float, seed: int) -> int:
    """Train and score one setting's runs, print their scores, and count those that pass."""
    policy, estimator, gamma, _ = (RECIPES | CONTROL)[recipe]
    settings = dict(optimizer="adam", updates=50, batch_size=4, runs=RUNS, seed=seed)
    history = pg.train(TASK, policy, estimator, step_size=step_size, gamma=gamma, **settings)
    scores = pg.rollout(TASK, policy, history.theta, 20, seed=seed + 1).lengths.mean(axis=1)
    scores = np.sort(scores).round().astype(int)
    print(f"{recipe}, {step_size}:", *scores, flush=True)
    return int((scores <= PASS_MARK).sum())


def main() -> None:
    best = {
        recipe: max(step_sizes, key=partial(passes, recipe, seed=1000))
        for recipe, (*_, step_sizes) in RECIPES.items()
    }
    print("On another seed:")
    for recipe, step_size in best.items():
        passes(recipe, step_size, seed=2000)
    for recipe, (*_, (step_size,)) in CONTROL.items():
        for seed in 1000, 2000:
            passes(recipe, step_size, seed)


if __name__ == "__main__":
    main()
