"""Turns a network trained in PyTorch or Stable-Baselines3 into a brain that the kernel runs."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .connection import Connection, Request, encode
from .inputs import Inputs, inputs_of, library_owner, signals_differ

#: The kernel's "clipped" activation is linear within plus and minus this.
KERNEL_CLIP = 20
#: A mean of more deviations than this is subtracted in a layer of its own, or float32 would lose the difference.
LARGEST_FOLDED_MEAN = 30
#: What a Stable-Baselines3 policy calls on the way from an observation to an action.
ACTING_METHODS = (
    *("predict", "_predict", "obs_to_tensor", "extract_features"),
    *("get_distribution", "_get_action_dist_from_latent", "forward", "forward_actor"),
)


@dataclass
class Layer:
    weight: NDArray[np.float64]
    bias: NDArray[np.float64]
    activation: str = "linear"


def _require_stock(*parts: Any) -> None:
    for part in parts:
        for method in ACTING_METHODS:
            if hasattr(part, method) and not library_owner(part, method):
                raise ValueError(f"model: expected an MlpPolicy, got {type(part).__name__}, with its own {method}")


def _actor_of(model: Any) -> list[Any]:
    """The modules between an observation and the actions' logits."""
    from torch import nn

    policy: Any = model if isinstance(model, nn.Module) else getattr(model, "policy", model)
    if hasattr(policy, "lstm_actor"):
        raise ValueError("model: expected a plain MLP, got a recurrent policy")
    if hasattr(policy, "mlp_extractor"):
        _require_stock(policy, policy.mlp_extractor)
        return [policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net]
    if hasattr(policy, "q_net_target"):
        _require_stock(policy, policy.q_net)
        return [policy.q_net.features_extractor, policy.q_net.q_net]
    if isinstance(model, nn.Module):
        return [model]
    raise ValueError(f"model: expected an nn.Sequential or a Stable-Baselines3 model, got {type(model).__name__}")


def _leaves(modules: Sequence[Any]) -> Iterator[Any]:
    """Only a Sequential says in what order its parts run, so no other container is looked into."""
    from torch import nn

    for module in modules:
        if module._forward_hooks or module._forward_pre_hooks:
            raise ValueError(f"model: expected no forward hooks, got one on {type(module).__name__}")
        if type(module).forward is nn.Sequential.forward:
            yield from _leaves(list(module))
        elif type(module) not in (nn.Identity, nn.Flatten, nn.Dropout) and type(module).__name__ != "FlattenExtractor":
            yield module


def _layers_of(model: Any) -> list[Layer]:
    from torch import nn

    layers: list[Layer] = []
    for module in _leaves(_actor_of(model)):
        if type(module) is nn.Linear:
            weight = module.weight.detach().cpu().double().numpy()
            bias = np.zeros(len(weight)) if module.bias is None else module.bias.detach().cpu().double().numpy()
            layers.append(Layer(weight, bias))
        elif type(module) in (nn.Tanh, nn.ReLU) and layers and layers[-1].activation == "linear":
            layers[-1].activation = type(module).__name__.lower()
        else:
            expected = "an nn.Sequential of Linear layers, each followed by Tanh, ReLU or neither"
            raise ValueError(f"model: expected {expected}, got {type(module).__name__}")
    if not layers:
        raise ValueError("model: expected at least one Linear layer, got none")
    return layers


def _with_normalisation(layers: list[Layer], inputs: Inputs) -> list[Layer]:
    """Layers that give, from the signals, what `layers` gave from their normalised values."""
    first, *rest = layers
    width = len(inputs.origin.signals)
    if first.weight.shape[1] != width:
        raise ValueError(f"model: expected {width} inputs, one for each signal of env, got {first.weight.shape[1]}")
    if inputs.normalisation is None:
        return layers
    mean, deviation, limit = inputs.normalisation.mean, inputs.normalisation.deviation, inputs.normalisation.limit
    can_clip = (np.maximum(inputs.space.high - mean, mean - inputs.space.low) / deviation > limit).any()
    before = []
    if (np.abs(mean) / deviation > LARGEST_FOLDED_MEAN).any():
        centre = mean.astype(np.float32).astype(np.float64)
        before.append(Layer(np.eye(width), -centre))
        mean = mean - centre
    if can_clip:
        scale = KERNEL_CLIP / limit / deviation
        before.append(Layer(np.diag(scale), -mean * scale, "clipped"))
        first = Layer(first.weight * (limit / KERNEL_CLIP), first.bias, first.activation)
    else:
        first = Layer(first.weight / deviation, first.bias - first.weight @ (mean / deviation), first.activation)
    return [*before, first, *rest]


def export_policy(
    model: Any, path: str | os.PathLike[str], observe: Sequence[str] | None = None, *, env: Any = None
) -> None:
    """Writes a new file for `--policy`.

    `model` is an `nn.Sequential` of Linear, Tanh and ReLU layers that ends in nine logits, or a PPO, A2C or DQN
    with an MlpPolicy. `env` is the environment that it was trained in, wrappers and all; a Stable-Baselines3 model
    brings its own. It gives the signals, the world and any normalisation. Without one, `observe` names the signals.
    """
    layers = _layers_of(model)
    inputs = inputs_of(model, env)
    network: dict[str, Any] = {"observe": observe}
    with closing(Connection(None, None, shared_memory=False)) as connection:
        if inputs is not None:
            interfaces, signals = connection.greeting["interfaces"], inputs.origin.signals
            named = tuple(signal for name in observe or signals for signal in interfaces.get(name, [name]))
            if named != signals:
                raise ValueError(f"observe: {signals_differ(signals, named)}")
            layers = _with_normalisation(layers, inputs)
            network = {"observe": observe or signals, "world": inputs.origin.world}
        weights = b"".join(np.column_stack([each.weight, each.bias]).astype("<f4").tobytes() for each in layers)
        network["layers"] = [{"units": len(each.weight), "activation": each.activation} for each in layers]
        network["weights"] = base64.b64encode(weights).decode()
        brain = connection.call(Request.BRAIN, encode(network))
    file = Path(path).open("xb")  # noqa: SIM115  (closing can fail too, on a full disk)
    try:
        with file:
            file.write(brain)
    except BaseException:
        Path(path).unlink()
        raise
