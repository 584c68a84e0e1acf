"""The layers that the kernel runs, and how PyTorch's weights become them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

GATES = {"gru": 3, "lstm": 4}
SUPPORTED = "Linear, LayerNorm, GRU and LSTM layers, each followed by Tanh, ReLU or neither"


class Refusal(ValueError):
    """The model is not one that the kernel can run."""

    def __init__(self, expected: str, got: str) -> None:
        super().__init__(f"model: expected {expected}, got {got}")


@dataclass(frozen=True)
class Layer:
    #: Applied to the layer's input: a matrix, but for a layer norm one gain for each unit.
    weight: Array
    bias: Array
    activation: str = "linear"
    kind: str = "dense"
    #: A recurrent layer's weight and bias for its own last output.
    hidden: tuple[Array, Array] | None = None
    eps: float | None = None

    @property
    def inputs(self) -> int:
        return int(self.weight.shape[-1])

    @property
    def units(self) -> int:
        return len(self.weight) // GATES.get(self.kind, 1)

    def describe(self) -> dict[str, Any]:
        kind = {} if self.kind == "dense" else {"kind": self.kind}
        eps = {} if self.eps is None else {"eps": self.eps}
        return {**kind, "units": self.units, "activation": self.activation, **eps}

    def pack(self) -> bytes:
        """Row by row, with each row's bias last."""
        pairs = [(self.weight, self.bias), *([self.hidden] if self.hidden else [])]
        return b"".join(np.column_stack(pair).astype("<f4").tobytes() for pair in pairs)


def _array(tensor: Any) -> Array:
    return np.array(tensor.detach().cpu().double().numpy())


def _affine(weight: Any, bias: Any = None) -> tuple[Array, Array]:
    return _array(weight), np.zeros(len(weight)) if bias is None else _array(bias)


def identity(width: int) -> Layer:
    return Layer(np.eye(width), np.zeros(width))


def dense(weight: Any, bias: Any = None) -> Layer:
    return Layer(*_affine(weight, bias))


def layer_norm(normalized_shape: Sequence[int], weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Layer:
    if len(normalized_shape) != 1:
        raise Refusal("a LayerNorm over one dimension", f"one over {tuple(normalized_shape)}")
    (width,) = normalized_shape
    gain, shift = (
        np.ones(width) if weight is None else _array(weight),
        np.zeros(width) if bias is None else _array(bias),
    )
    return Layer(gain, shift, kind="layer_norm", eps=float(eps))


def recurrent(kind: str, weights: Sequence[Any], has_bias: bool, depth: int, bidirectional: bool) -> list[Layer]:
    """`weights` are in PyTorch's order: for each layer weight_ih and weight_hh, then any bias_ih and bias_hh."""
    each = 4 if has_bias else 2
    if bidirectional:
        raise Refusal("a network that cannot see the future", f"a bidirectional {kind.upper()}")
    if len(weights) != each * depth:
        raise Refusal("an LSTM with no proj_size", "one with a projection")
    layers = [weights[first : first + each] for first in range(0, len(weights), each)]
    return [Layer(*_affine(*own[::2]), kind=kind, hidden=_affine(*own[1::2])) for own in layers]


def activated(layers: Sequence[Layer], activation: str) -> list[Layer] | None:
    """The layers with an activation after them, or None if there is no place for one."""
    if not layers or layers[-1].activation != "linear":
        return None
    *before, last = layers
    if last.hidden:
        return [*layers, replace(identity(last.units), activation=activation)]
    return [*before, replace(last, activation=activation)]
