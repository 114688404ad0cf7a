"""`audit_loss` on right and wrong losses, written as people write them."""

import subprocess
import sys
from functools import partial

import pytest

import pgcourse as pg

frameworks = pytest.mark.frameworks


def to_go(rewards):
    return rewards.flip(1).cumsum(1).flip(1)


def total(rewards):
    return rewards.sum(1, keepdim=True)


def taken(table, actions):
    return table.gather(-1, actions[..., None])[..., 0]


def per_episode(terms, mask):
    return -(terms * mask).sum(1).mean()


def reinforce(log_probs, rewards, mask):
    return per_episode(log_probs * total(rewards), mask)


def discounted(log_probs, rewards, mask, gamma):
    import torch

    return per_episode(log_probs * to_go(rewards * gamma ** torch.arange(mask.shape[1])), mask)


def by_distribution(logits, actions, rewards, values, mask):
    from torch.distributions import Categorical

    terms = Categorical(logits=logits).log_prob(actions) * (to_go(rewards) - values).detach()
    return -terms[mask.bool()].sum() / len(mask)


def from_logits(log_softmax):
    return lambda logits, actions, rewards, mask: reinforce(
        taken(log_softmax(logits), actions), rewards, mask
    )


def with_critic(advantage, extra=lambda G, values: 0):
    return lambda log_probs, rewards, values, mask: per_episode(
        log_probs * advantage(to_go(rewards), values) - extra(to_go(rewards), values), mask
    )


def with_entropy(log_probs, logits, rewards, mask):
    entropy = -(logits.softmax(-1) * logits.log_softmax(-1)).sum(-1)
    return per_episode(log_probs * to_go(rewards) + 0.01 * entropy, mask)


def whitened(log_probs, rewards, mask):
    G = to_go(rewards)[mask > 0]
    return -(log_probs[mask > 0] * (G - G.mean()) / (G.std() + 1e-8)).sum() / len(mask)


def clipped(log_probs, old_log_probs, A, low=0.8, high=1.2):
    ratio = (log_probs - old_log_probs).exp()
    return (ratio * A).minimum(ratio.clamp(low, high) * A)


def ppo(log_probs, old_log_probs, advantages, mask, surrogate=clipped, average=None):
    terms = surrogate(log_probs, old_log_probs, advantages) * mask
    return -average(terms, mask) if average else -terms.sum() / mask.sum()


def by_group(rewards, groups, advantage):
    R = rewards.sum(1)
    A = R.clone()
    for group in groups.unique():
        A[groups == group] = advantage(R[groups == group])
    return A[:, None]


def standardised(R, correction=1, tiny=1e-4):
    return (R - R.mean()) / (R.std(correction=correction) + tiny)


def grpo(log_probs, old_log_probs, rewards, mask, groups, advantage=standardised, pool=1):
    terms = clipped(log_probs, old_log_probs, by_group(rewards, groups * pool, advantage))
    return -((terms * mask).sum(1) / mask.sum(1)).mean()


def grpo_with_kl(log_probs, old_log_probs, ref_log_probs, rewards, mask, groups):
    gap = ref_log_probs - log_probs
    kl = (((gap.exp() - gap - 1) * mask).sum(1) / mask.sum(1)).mean()
    return grpo(log_probs, old_log_probs, rewards, mask, groups) + 0.04 * kl


def dr_grpo(log_probs, old_log_probs, rewards, mask, groups, length=None):
    terms = clipped(log_probs, old_log_probs, by_group(rewards, groups, lambda R: R - R.mean()))
    return -(terms * mask).sum() / len(mask) / (length or mask.shape[1])


def rloo(log_probs, rewards, mask, groups, advantage=lambda R: R - (R.sum() - R) / (len(R) - 1)):
    return per_episode(log_probs * by_group(rewards, groups, advantage), mask)


AGAINST_THE_GRADIENT = [
    (reinforce, "unbiased", ""),
    (by_distribution, "unbiased", ""),
    (rloo, "unbiased", ""),
    (
        lambda log_probs, rewards, values, mask: per_episode(
            (log_probs - log_probs.detach()).exp() * (to_go(rewards) - values), mask
        ),
        "biased",
        "not detached",
    ),
    (partial(ppo, average=lambda terms, mask: terms.sum(1).mean()), "unbiased", ""),
    (partial(dr_grpo, length=100), "rescaled", "constant factor, own sample"),
    (
        lambda log_probs, advantages, mask: -(log_probs * advantages * mask).sum(),
        "rescaled",
        "batch size factor",
    ),
    (
        lambda log_probs, rewards, mask: -reinforce(log_probs, rewards, mask),
        "biased",
        "sign flipped",
    ),
    (
        lambda log_probs, rewards, mask: reinforce(log_probs.exp(), rewards, mask),
        "biased",
        "probability",
    ),
    (lambda log_probs, rewards: reinforce(log_probs, rewards, 1), "biased", "mask"),
    (
        lambda log_probs, rewards, mask: reinforce(log_probs.detach(), rewards, mask),
        "biased",
        "no signal",
    ),
    (
        lambda log_probs, rewards, mask: -(log_probs * to_go(rewards)).mean(),
        "biased",
        "divided by T",
    ),
    (
        lambda log_probs, rewards, mask: per_episode(log_probs * rewards, mask),
        "biased",
        "never sums",
    ),
    (
        lambda log_probs, rewards, mask: -((log_probs * mask).sum(1) * total(rewards)).mean(),
        "rescaled",
        "broadcast",
    ),
    (ppo, "biased", "divided by total steps"),
    (grpo, "biased", "divided by length, batch std"),
    (with_critic(lambda G, V: G - V), "biased", "not detached"),
    (with_critic(lambda G, V: V - G), "biased", "not detached, sign flipped"),
    (
        with_critic(lambda G, V: G - V.detach(), lambda G, V: (G - V) ** 2),
        "biased",
        "critic's loss",
    ),
    (with_critic(lambda G, V: G.tanh()), "biased", ""),
    (from_logits(lambda x: x.softmax(-1).log_softmax(-1)), "biased", "softmax twice"),
    (from_logits(lambda x: x), "biased", "raw logits"),
    (from_logits(lambda x: x.softmax(-1)), "biased", "probability"),
    (from_logits(lambda x: x.log_softmax(1)), "biased", "wrong axis"),
    (from_logits(lambda x: (x / 0.7).log_softmax(-1)), "biased", ""),
    (with_entropy, "biased", "entropy"),
    (whitened, "unsafe", "batch of one"),
    (partial(grpo, advantage=partial(standardised, tiny=0)), "unsafe", "equal returns"),
]


def with_surrogate(function):
    return partial(ppo, surrogate=lambda new, old, A: function((new - old).exp(), A))


def no_min(ratio, A):
    return ratio.clamp(0.8, 1.2) * A


AGAINST_A_METHOD = [
    (ppo, dict(like="ppo"), "same", ""),
    (
        partial(ppo, surrogate=partial(clipped, high=1.28)),
        dict(like="PPO", epsilon_high=0.28),
        "same",
        "",
    ),
    (rloo, dict(like="rloo"), "same", ""),
    (grpo, dict(like="grpo"), "same", ""),
    (partial(grpo, advantage=partial(standardised, correction=0)), dict(like="grpo"), "same", ""),
    (
        lambda log_probs, rewards, mask, groups: grpo(
            log_probs, log_probs.detach(), rewards, mask, groups
        ),
        dict(like="grpo"),
        "same",
        "",
    ),
    (
        partial(ppo, average=lambda terms, mask: (terms.sum(1) / mask.sum(1)).mean()),
        dict(like="grpo"),
        "same",
        "",
    ),
    (grpo_with_kl, dict(like="grpo", beta=0.04), "same", ""),
    (dr_grpo, dict(like="Dr. GRPO"), "same", ""),
    (partial(dr_grpo, length=512), dict(like="dr_grpo", max_length=512), "same", ""),
    (grpo, dict(like=grpo), "same", ""),
    (partial(dr_grpo, length=512), dict(like="dr_grpo"), "rescaled", "constant factor"),
    (partial(rloo, advantage=lambda R: R - R.mean()), dict(like="rloo"), "rescaled", "own sample"),
    (grpo, dict(like="grpo", ddof=0), "rescaled", ""),
    (with_surrogate(no_min), dict(like="ppo"), "different", "no min"),
    (with_surrogate(no_min), dict(like=ppo), "different", ""),
    (
        with_surrogate(lambda r, A: (r * A).maximum(no_min(r, A))),
        dict(like="ppo"),
        "different",
        "",
    ),
    (
        with_surrogate(lambda r, A: -(r * A).minimum(no_min(r, A))),
        dict(like="ppo"),
        "different",
        "sign flipped",
    ),
    (
        with_surrogate(lambda r, A: r.minimum(r.clamp(0.8, 1.2)) * A),
        dict(like="ppo"),
        "different",
        "",
    ),
    (
        partial(ppo, surrogate=lambda new, old, A: clipped(old, new, A)),
        dict(like="ppo"),
        "different",
        "",
    ),
    (partial(ppo, surrogate=partial(clipped, high=1.22)), dict(like="ppo"), "different", ""),
    (
        partial(ppo, average=lambda terms, mask: terms.mean()),
        dict(like="ppo"),
        "different",
        "divided by T",
    ),
    (
        lambda log_probs, old_log_probs, advantages, mask: (
            -clipped(log_probs, old_log_probs, advantages).sum() / mask.sum()
        ),
        dict(like="ppo"),
        "different",
        "mask",
    ),
    (partial(grpo, pool=0), dict(like="grpo"), "different", "pooled"),
    (partial(grpo, pool=0), dict(like=grpo), "different", ""),
    (
        lambda log_probs, rewards, mask, groups: rloo(log_probs, rewards, mask, 0 * groups),
        dict(like="rloo"),
        "different",
        "pooled",
    ),
    (
        lambda log_probs, rewards, mask, groups: rloo(
            log_probs, rewards, mask.flip(1).cummax(1)[0].flip(1), groups
        ),
        dict(like="rloo"),
        "different",
        "mask",
    ),
    (dr_grpo, dict(like="grpo"), "different", ""),
    (ppo, dict(like="grpo"), "different", "divided by total steps"),
    (grpo_with_kl, dict(like="grpo"), "different", ""),
    (partial(grpo, advantage=partial(standardised, tiny=0)), dict(like="grpo"), "unsafe", ""),
]


@frameworks
@pytest.mark.parametrize(("loss", "verdict", "causes"), AGAINST_THE_GRADIENT)
def test_against_the_true_gradient(loss, verdict, causes):
    report = pg.audit_loss(loss, gamma=1)
    assert (report.verdict, ", ".join(report.causes)) == (verdict, causes)
    assert bool(report.evidence) == (verdict != "unbiased")


@frameworks
def test_a_softmax_that_overflows_is_noted():
    report = pg.audit_loss(from_logits(lambda x: x.softmax(-1).log()), gamma=1)
    assert report.verdict == "unbiased" and "log_softmax" in report.notes[0]


@frameworks
def test_discounts():
    assert pg.audit_loss(discounted).verdict == "unbiased"
    assert list(pg.audit_loss(reinforce).causes) == ["discount ignored"]


@frameworks
@pytest.mark.parametrize(("loss", "arguments", "verdict", "causes"), AGAINST_A_METHOD)
def test_against_a_method(loss, arguments, verdict, causes):
    report = pg.audit_loss(loss, **arguments)
    assert (report.verdict, ", ".join(report.causes)) == (verdict, causes)
    assert bool(report.evidence) == ("Smallest batch" in report.details) == (verdict != "same")


@frameworks
@pytest.mark.parametrize("boolean_index", [False, True])
def test_jax_whether_or_not_it_compiles(boolean_index):
    import jax

    def loss(log_probs, rewards, values, mask, hold=jax.lax.stop_gradient):
        terms = log_probs * (rewards.sum(1, keepdims=True) - hold(values))
        return -(terms[mask > 0] if boolean_index else terms * mask).sum() / len(mask)

    assert pg.audit_loss(loss, gamma=1, framework="jax").verdict == "unbiased"
    report = pg.audit_loss(partial(loss, hold=lambda x: x), gamma=1, framework="jax")
    assert list(report.causes) == ["not detached"]


@frameworks
@pytest.mark.parametrize(
    ("loss", "arguments", "message"),
    [
        (lambda log_probs: log_probs, {}, "expected one number"),
        (lambda log_probs: log_probs.sum().item(), dict(like="ppo"), "float; expected one number"),
        (lambda log_probs: log_probs.total(), {}, "AttributeError"),
        (ppo, dict(like="trpo"), "ppo, rloo, grpo, dr_grpo"),
        (ppo, dict(like="ppo", clip=0.1), "clip is not a setting.*epsilon"),
    ],
)
def test_losses_with_no_verdict(loss, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pg.audit_loss(loss, **arguments)


@pytest.mark.parametrize(
    ("loss", "arguments", "message"),
    [
        (lambda logp, mask: 0, {}, "asks for logp.*log_probs"),
        (lambda rewards: 0, {}, "neither logits nor log_probs"),
        (ppo, dict(framework="tensorflow"), "'torch' or 'jax'"),
        (ppo, dict(epsilon=0.1), "unless like="),
    ],
)
def test_bad_arguments(loss, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pg.audit_loss(loss, **arguments)


def test_without_the_framework_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match="uv run --extra torch pgcourse start"):
        pg.audit_loss(ppo)


@frameworks
def test_importing_the_course_loads_no_framework():
    code = "import sys, pgcourse; assert not {'torch', 'jax'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
