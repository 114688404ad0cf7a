"""Turn trials into a report: the verdict, the confirmed causes, the evidence and the figures."""

import contextlib
import math

import numpy as np

from pgcourse import estimators
from pgcourse._support.arrays import Array
from pgcourse._support.digits import written
from pgcourse._support.quoting import explain
from pgcourse.auditing import evidence, verdicts
from pgcourse.auditing.causes import explained
from pgcourse.auditing.diagnosis import confirmed_causes, factor_causes
from pgcourse.auditing.report import GradientReport, factors, vector
from pgcourse.auditing.subject import EstimatorSubject
from pgcourse.auditing.trials import Trial, run_alone

FACTORS = {"constant factor", "batch size factor", "some factor"}


def gather(name: str, trials: list[Trial], notes: list[str], advice: str) -> GradientReport:
    """`advice` closes the report of a function that is biased."""
    sizes = sorted({trial.size for trial in trials})
    scale = {n: verdicts.common_scale([t for t in trials if t.size == n]) for n in sizes}
    verdict, witness = verdicts.judge(trials, scale)
    typical = max(trials, key=lambda t: (not t.probe.strain, -t.size, len(t.batches)))
    shown, probe = witness or typical, (witness or typical).probe
    mean = _clean(shown.mean, shown.rounding)
    bias = _clean(mean - probe.gradient, math.inf if verdicts.fits(shown) else shown.rounding)
    gradient, angle = _clean(probe.gradient, 1e-12 * probe.magnitude), verdicts.angle(shown)
    variance = 0.0 if typical.variance <= typical.rounding**2 else typical.variance
    reinforce, to_go = (
        run_alone(EstimatorSubject(estimator), typical.probe).variance / typical.size
        for estimator in (estimators.total_return, estimators.reward_to_go)
    )
    causes, lines, details, batch, error = [], [], {}, None, ""
    if witness:
        details["Smallest probe"] = f"“{probe.name}”, γ = {probe.mdp.gamma:g}. {probe.description}"
    if witness and verdict == "unsafe":
        b = int(witness.failed.argmax())
        batch, causes = witness.pool[witness.batches[b]], evidence.hazard(trials, witness, b)
        error = explain(witness.errors[b], "; ") if b in witness.errors else ""
        result = f"it raises {error}" if error else "it gives NaN or infinity"
        lines = [f"On a batch of {len(batch)} with {evidence.describe(batch)}, {result}."]
    elif witness:
        causes, lines = _causes(trials, witness, scale), _evidence(witness)
        turned = "" if math.isnan(angle) else f", angle {written(round(angle, 4))}°"
        figures = f"{vector(gradient)} but the mean is {vector(mean)}: bias {vector(bias)}{turned}"
        details[f"At N = {shown.size}"] = f"∇J = {figures}."
        lines = lines or [f"On “{probe.name}” the mean is off by {vector(bias)}."]
    if math.isfinite(variance) and verdict != "unsafe":
        c, fair = scale[typical.size], ""
        if verdict == "rescaled":
            fair = f" ({written(variance / c**2)} once c is divided out)"
        details["Variance"] = (
            f"{written(variance)}{fair}, against {written(reinforce)} for REINFORCE and "
            f"{written(to_go)} for reward-to-go (on “{typical.probe.name}”, N = {typical.size})."
        )
    probes = tuple(dict.fromkeys(trial.probe for trial in trials))
    count = f"{len(probes)} probe{'s' * (len(probes) > 1)}"
    basis = f"Evidence from {count} at N = {', '.join(map(str, sizes))}, not a theorem."
    return GradientReport(
        name=name,
        verdict=verdict,
        meaning=_meaning(verdict, scale),
        causes=explained(causes),
        evidence=lines,
        details=details,
        notes=notes + _cautions(verdict, shown, len(probes)),
        basis=basis + advice * (verdict == "biased"),
        probe=probe if witness else None,
        batch_size=shown.size,
        batch=batch,
        error=error,
        gradient=gradient,
        mean=mean,
        bias=bias,
        angle=angle,
        scale=scale,
        variance_probe=typical.probe,
        variance=variance,
        reinforce_variance=reinforce,
        reward_to_go_variance=to_go,
        probes=probes,
    )


def _causes(trials: list[Trial], witness: Trial, scale: dict[int, float]) -> list[str]:
    ordinary = {t.probe: t for t in reversed(trials) if not t.probe.strain}  # at the least size
    richest = sorted(ordinary.values(), key=lambda t: t.pool.lengths.sum())[-3:]
    sizes = [n for n in scale if scale[n] != 1][:2]
    causes = []
    with contextlib.suppress(Exception):  # the subject need not cope with an experiment
        causes = confirmed_causes(witness.subject.weights, richest, sizes)
    if not any(map(math.isnan, scale.values())):
        causes = causes or factor_causes(scale)
    elif set(causes) <= FACTORS | {"own sample"} and len({t.probe for t in trials}) > 1:
        causes = []  # these alone would only have rescaled the mean
    else:
        causes = [cause for cause in causes if cause not in FACTORS]
    return causes


def _evidence(witness: Trial) -> list[str]:
    weigh, lines = witness.subject.weights, []
    with contextlib.suppress(Exception):
        lines += evidence.wrong_credit(weigh, witness)
        lines += evidence.dependences(weigh, witness).values()
        lines = lines or evidence.wrong_contrast(weigh, witness)
    return lines


def _meaning(verdict: str, scale: dict[int, float]) -> str:
    if verdict == "unbiased":
        return "The mean is ∇J on every probe: bias 0, angle 0°."
    if verdict == "unsafe":
        return "It fails on an ordinary batch."
    if any(map(math.isnan, scale.values())):
        return "The mean is not ∇J, nor a fixed multiple of it."
    return f"The mean is c·∇J, with c = {factors(scale)}."


def _cautions(verdict: str, shown: Trial, probes: int) -> list[str]:
    if verdict == "biased" and not verdicts.points_astray(shown):
        return ["Each probe alone looks rescaled, but the factor differs from one to another."]
    one_line = probes == 1 and np.linalg.matrix_rank(shown.pool.column("scores"), rtol=1e-9) == 1
    if verdict == "rescaled" and one_line:
        return ["This policy can move along one line only, so any bias looks like a factor."]
    if verdict == "unbiased" and shown.rounding > 1e-3 * shown.probe.magnitude > 0:
        return ["The weights are so large that rounding could hide a real bias."]
    with contextlib.suppress(Exception):
        if evidence.unsquared_scores(shown.subject.weights, shown):
            return ["The baseline weights returns by ‖g‖. For least variance, b* uses ‖g‖²."]
    return []


def _clean(values: Array, noise: float) -> Array:
    """Replace rounding error, which differs between machines, with an exact zero."""
    return np.where(np.isfinite(values) & (abs(values) <= noise), 0.0, values)
