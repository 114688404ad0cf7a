"""The manual's examples run, and its adapters catch faults planted in the real libraries' use."""

import doctest
import re
from functools import wraps
from pathlib import Path

import pytest

import pgcourse as pg

MANUAL = Path(__file__).parents[2] / "docs" / "audits.md"


def test_examples():
    failed, attempted = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.fixture(scope="module")
def manual():
    """Run the Python blocks, each of which ends by requiring its audits to pass."""
    names = {"pg": pg}
    for block in re.findall(r"(?s)```python\n(.*?)```", MANUAL.read_text(encoding="utf-8")):
        exec(block, names)
    return names


def planted(adapter, **changes):
    @wraps(adapter)
    def faulty(**given):
        return adapter(**given | {name: change(given) for name, change in changes.items()})

    return faulty


@pytest.mark.frameworks
@pytest.mark.parametrize(
    ("adapter", "changes", "fault"),
    [
        ("sb3_gae", dict(truncated=lambda x: False), "time limit is treated as the end"),
        ("torchrl_gae", dict(truncated=lambda x: False), "runs across a time limit"),
        ("rlax_gae", dict(last_values=lambda x: 0 * x["last_values"]), "buffer's last step"),
    ],
)
def test_faults_in_advantages(manual, adapter, changes, fault):
    report = pg.audit_gae(planted(manual[adapter], **changes))
    assert report.verdict == "incorrect" and fault in report.cause


TWICE = dict(logits=lambda x: x["logits"].softmax(-1))
NEGATED = dict(advantages=lambda x: -x["advantages"])


@pytest.mark.frameworks
@pytest.mark.parametrize(
    ("adapter", "changes", "arguments", "cause"),
    [
        ("sb3_ppo", dict(mask=lambda x: x["mask"] * 0 + 1), dict(like="ppo"), "mask"),
        ("sb3_ppo", {}, dict(gamma=1), "divided by total steps"),
        ("torchrl_ppo", TWICE, dict(like="ppo"), "softmax twice"),
        ("rlax_reinforce", NEGATED, dict(gamma=1, framework="jax"), "sign flipped"),
    ],
)
def test_faults_in_losses(manual, adapter, changes, arguments, cause):
    report = pg.audit_loss(planted(manual[adapter], **changes), **arguments)
    assert not report and cause in report.causes


@pytest.mark.frameworks
def test_a_library_with_other_settings(manual, monkeypatch):
    monkeypatch.setattr(manual["model"], "normalize_advantage", True)
    assert list(pg.audit_loss(manual["sb3_ppo"], like="ppo").causes) == ["standardised"]
    pg.audit_loss(manual["sb3_ppo"], like="ppo", normalize=True).require()
