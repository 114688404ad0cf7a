"""Differentiate a PyTorch or JAX loss on NumPy arrays, in the single precision that people use."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from scipy.special import log_softmax, softmax

from pgcourse._support.arrays import Array
from pgcourse.auditing.asking import Asker
from pgcourse.auditing.subject import Unfit

Batch = dict[str, Array]
LEAVES = "logits", "log_probs", "values"
CONSTANTS = "old_log_probs", "ref_log_probs", "advantages", "actions", "rewards", "mask", "groups"
INSTALL = {
    "torch": "`uv run --extra torch pgcourse start`, or `pip install torch`",
    "jax": "`uv run --with jax pgcourse start`, or `pip install jax`",
}


class Loss:
    """A loss that asks for its inputs by name."""

    def __init__(self, function: Callable[..., object], framework: str) -> None:
        if framework not in INSTALL:
            raise ValueError(f"framework is {framework!r}; expected 'torch' or 'jax'")
        self.asker = Asker(function, (*LEAVES, *CONSTANTS, "gamma"))
        self.names = self.asker.names
        if not {"logits", "log_probs"} & set(self.names):
            raise ValueError("the loss asks for neither logits nor log_probs, so has no gradient")
        if not find_spec(framework):
            raise ModuleNotFoundError(f"{framework} is not installed. Use {INSTALL[framework]}")
        self.slopes = (
            partial(_torch_slopes, self.asker) if framework == "torch" else _jax(self.asker)
        )

    def ascent(self, batch: Batch, gamma: float) -> tuple[Array, Array]:
        """Return minus the gradient with respect to the logits, (N, T, A), and values, (N, T)."""
        arrays = {
            name: batch[name].astype(np.int64 if name in ("actions", "groups") else np.float32)
            for name in self.names
            if name != "gamma"
        }
        leaves = {name: arrays.pop(name) for name in LEAVES if name in arrays}
        slopes = {name: np.zeros(batch[name].shape) for name in LEAVES}
        for name, slope in self.slopes(leaves, arrays, gamma).items():
            slopes[name] -= np.asarray(slope)
        return slopes["logits"] + slopes["log_probs"][..., None] * scores(batch), slopes["values"]


def _torch_slopes(loss: Asker, leaves: Batch, constants: Batch, gamma: float) -> Batch:
    torch = import_module("torch")
    with torch.enable_grad():
        inputs = {name: torch.tensor(x, requires_grad=True) for name, x in leaves.items()}
        tensors = {name: torch.tensor(x) for name, x in constants.items()}
        value = loss({name: x.clone() for name, x in inputs.items()} | tensors | {"gamma": gamma})
        _require_number(value, torch.Tensor)
        if not torch.as_tensor(value).requires_grad:
            return {}
        slopes = torch.autograd.grad(value, list(inputs.values()), materialize_grads=True)
    return dict(zip(inputs, (slope.numpy() for slope in slopes), strict=True))


def _jax(loss: Asker) -> Callable[[Batch, Batch, float], Batch]:
    jax = import_module("jax")

    def value(leaves: Batch, constants: Batch, gamma: float) -> object:
        result = loss(leaves | constants | {"gamma": gamma})
        _require_number(result, jax.Array)
        return jax.numpy.reshape(result, ())

    ways = [jax.jit(jax.grad(value), static_argnums=2), jax.grad(value)]

    def slopes(leaves: Batch, constants: Batch, gamma: float) -> Batch:
        inputs = jax.device_put((leaves, constants))
        try:
            return ways[0](*inputs, gamma if "gamma" in loss.names else 1.0)
        except (jax.errors.JAXTypeError, jax.errors.JAXIndexError):
            del ways[:-1]  # it branches on its arrays' values, and cannot be compiled
            return ways[0](*inputs, gamma)

    return slopes


def _require_number(value: object, kind: type) -> None:
    shape = tuple(getattr(value, "shape", ()))
    if not isinstance(value, kind) or np.prod(shape) != 1:
        raise Unfit(
            f"the loss returned a {type(value).__name__}{f' of shape {shape}' * bool(shape)}; "
            f"expected one number, as a {kind.__name__} that can be differentiated"
        )


def with_logits(batch: Batch, logits: Array) -> Batch:
    """Return the batch with these logits, and the log-probabilities that they give its actions."""
    taken = np.take_along_axis(log_softmax(logits, axis=-1), batch["actions"][..., None], axis=-1)
    return batch | {"logits": logits, "log_probs": taken[..., 0]}


def scores(batch: Batch) -> Array:
    """Return the gradient of each log-probability with respect to its step's logits."""
    return np.eye(batch["logits"].shape[-1])[batch["actions"]] - softmax(batch["logits"], axis=-1)


def along(ascent: Array, direction: Array) -> Array:
    """Return the multiple of each step's direction that is nearest to its gradient."""
    return (ascent * direction).sum(axis=-1) / (direction**2).sum(axis=-1)
