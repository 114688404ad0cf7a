"""Turn trials into a report: the verdict, the confirmed causes, the evidence and the figures."""

import contextlib
import math

import numpy as np

from pgcourse import estimators, exact
from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse._support.quoting import explain
from pgcourse.auditing import evidence
from pgcourse.auditing.causes import explained
from pgcourse.auditing.diagnosis import confirmed_causes
from pgcourse.auditing.report import Report, factors, vector
from pgcourse.auditing.trials import RELATIVE, Trial
from pgcourse.episodes import Episodes


class GradientReport(Report):
    """A verdict on the mean of an estimate.

    `scale` has, for each batch size, the c in mean = c * gradient, or NaN if none fits. `probe` is
    the smallest that shows the fault, with its `.mdp`, `.policy` and `.theta`, or None. `gradient`,
    `mean`, `bias` and `angle` are measured there, or else on `variance_probe`, with batches of
    `batch_size`. Variances are summed over the parameters, at the smallest batch size.
    """

    batch: Episodes | None = None  # the batch on which an unsafe function fails
    error = ""  # what it raised there, if anything

    def __init__(self, name: str, trials: list[Trial], notes: list[str], advice: str) -> None:
        """`advice` closes the report of a function that is biased."""
        sizes, probes = sorted({t.size for t in trials}), len({t.probe for t in trials})
        tried = f"{probes} probe{'s' * (probes > 1)} at N = {', '.join(map(str, sizes))}"
        super().__init__(name, tried, notes)
        self.scale = {n: _common_scale([t for t in trials if t.size == n]) for n in sizes}
        self.verdict, self.meaning, witness = _judge(trials, self.scale)
        self.basis += advice if self.verdict == "biased" else ""
        typical = max(trials, key=lambda t: (not t.probe.strain, -t.size, len(t.batches)))
        shown = witness or typical
        self.probe, self.batch_size = witness.probe if witness else None, shown.size
        self.gradient = _clean(shown.probe.gradient, 1e-12 * shown.probe.magnitude)
        self.mean, self.angle = _clean(shown.mean, shown.rounding), shown.angle
        self.bias = _clean(self.mean - self.gradient, math.inf if shown.fits() else shown.rounding)
        if probe := self.probe:
            text = f"“{probe.name}”, γ = {probe.mdp.gamma:g}. {probe.description}"
            self.details["Smallest probe"] = text
            if shown.failures:
                self._show_failure(trials, shown)
            else:
                self._show_bias(trials, shown)
        self._show_variance(typical)
        self.notes += _cautions(self.verdict, shown, probes)

    def _show_failure(self, trials: list[Trial], witness: Trial) -> None:
        b = witness.failures[0]
        self.batch = witness.pool[witness.batches[b]]
        self.error = explain(witness.errors[b], "; ") if b in witness.errors else ""
        self.causes = explained(evidence.hazard(trials, witness))
        result = f"it raises {self.error}" if self.error else "it gives NaN or infinity"
        rewards = evidence.describe(self.batch)
        self.evidence = [f"On a batch of {witness.size} with {rewards}, {result}."]

    def _show_bias(self, trials: list[Trial], witness: Trial) -> None:
        gradient, mean, bias = map(vector, (self.gradient, self.mean, self.bias))
        turned = "" if math.isnan(self.angle) else f", angle {written(round(self.angle, 4))}°"
        figures = f"∇J = {gradient} but the mean is {mean}: bias {bias}{turned}."
        self.details[f"At N = {witness.size}"] = figures
        with contextlib.suppress(Exception):  # the subject need not cope with an experiment
            self.causes = explained(confirmed_causes(trials, self.scale))
        with contextlib.suppress(Exception):
            self.evidence += evidence.wrong_credit(witness)
            self.evidence += evidence.dependences(witness).values()
            self.evidence = self.evidence or evidence.wrong_contrast(witness)
        self.evidence = self.evidence or [f"On “{witness.probe.name}” the mean is off by {bias}."]

    def _show_variance(self, trial: Trial) -> None:
        probe, n = trial.probe, trial.size
        self.variance_probe = probe
        self.variance = 0.0 if trial.variance <= trial.rounding**2 else trial.variance
        self.reinforce_variance, self.reward_to_go_variance = (
            exact.moments(probe.mdp, probe.policy, probe.theta, estimator).total_variance / n
            for estimator in (estimators.total_return, estimators.reward_to_go)
        )
        own = written(self.variance)
        if self.verdict == "rescaled":
            own += f" ({written(self.variance / self.scale[n] ** 2)} once c is divided out)"
        if math.isfinite(self.variance) and self.verdict != "unsafe":
            self.details["Variance"] = (
                f"{own}, against {written(self.reinforce_variance)} for REINFORCE and "
                f"{written(self.reward_to_go_variance)} for reward-to-go "
                f"(on “{probe.name}”, N = {n})."
            )


def _common_scale(trials: list[Trial]) -> float:
    """Return the one c for which every mean is c times its gradient, or NaN if there is none."""
    if all(trial.fits() for trial in trials):
        return 1.0
    doubts = {
        t: (t.rounding + abs(t.scale) * RELATIVE * t.probe.magnitude) / t.probe.steepness
        for t in trials
        if t.probe.steepness
    }
    if not doubts or any(trial.failures for trial in trials):
        return math.nan
    clearest = min(doubts, key=lambda trial: doubts[trial])
    c = float(f"{clearest.scale:.12g}")
    return c if all(trial.fits(c, doubts[clearest]) for trial in trials) else math.nan


def _judge(trials: list[Trial], scale: dict[int, float]) -> tuple[str, str, Trial | None]:
    """Return the verdict, its meaning, and the first trial that shows why."""
    if failed := [trial for trial in trials if trial.failures]:
        return "unsafe", "It fails on an ordinary batch.", failed[0]
    if not (wrong := [trial for trial in trials if not trial.fits()]):
        return "unbiased", "The mean is ∇J on every probe: bias 0, angle 0°.", None
    meaning = f"The mean is c·∇J, with c = {factors(scale)}."
    if any(map(math.isnan, scale.values())):
        meaning = "The mean is not ∇J, nor a fixed multiple of it."
    if biased := [trial for trial in wrong if not scale[trial.size] > 0]:
        return "biased", meaning, next((trial for trial in biased if trial.astray), biased[0])
    return "rescaled", meaning, wrong[0]


def _cautions(verdict: str, shown: Trial, probes: int) -> list[str]:
    if verdict == "biased" and not shown.astray:
        return ["Each probe alone looks rescaled, but the factor differs from one to another."]
    one_line = probes == 1 and np.linalg.matrix_rank(shown.pool.column("scores"), rtol=1e-9) == 1
    if verdict == "rescaled" and one_line:
        return ["This policy can move along one line only, so any bias looks like a factor."]
    if verdict == "unbiased" and shown.rounding > 1e-3 * shown.probe.magnitude > 0:
        return ["The weights are so large that rounding could hide a real bias."]
    with contextlib.suppress(Exception):
        if evidence.unsquared_scores(shown):
            return ["The baseline weights returns by ‖g‖. For least variance, b* uses ‖g‖²."]
    return []


def _clean(values: Array, noise: float) -> Array:
    """Replace rounding error, which differs between machines, with an exact zero."""
    return np.where(np.isfinite(values) & (abs(values) <= noise), 0.0, values)
