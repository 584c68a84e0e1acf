"""Turns a network trained in PyTorch or Stable-Baselines3 into a brain that the kernel runs."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .connection import Connection, Request, encode
from .inputs import Inputs, inputs_of, library_owner, signals_differ
from .layers import SUPPORTED, Layer, Refusal, activated, dense, identity, layer_norm, recurrent

#: The kernel's "clipped" activation is linear within plus and minus this.
KERNEL_CLIP = 20
#: A mean of more deviations than this is subtracted in a layer of its own, or float32 would lose the difference.
LARGEST_FOLDED_MEAN = 30
#: What a Stable-Baselines3 policy calls on the way from an observation to an action.
ACTING_METHODS = (
    *("predict", "_predict", "obs_to_tensor", "extract_features", "_process_sequence"),
    *("get_distribution", "_get_action_dist_from_latent", "forward", "forward_actor"),
)


def _require_stock(*parts: Any) -> None:
    for part in parts:
        for method in ACTING_METHODS:
            if hasattr(part, method) and not library_owner(part, method):
                raise ValueError(f"model: expected an MlpPolicy, got {type(part).__name__}, with its own {method}")


def _actor_of(model: Any) -> list[Any]:
    """The modules between an observation and the actions' logits."""
    from torch import nn

    policy: Any = model if isinstance(model, nn.Module) else getattr(model, "policy", model)
    if hasattr(policy, "mlp_extractor"):
        _require_stock(policy, policy.mlp_extractor)
        memory = [policy.lstm_actor] if hasattr(policy, "lstm_actor") else []
        if any(lstm.batch_first for lstm in memory):
            # sb3-contrib puts time first regardless, so such a layer takes the slots of a batch for its steps.
            raise Refusal("lstm_kwargs without batch_first", "batch_first=True")
        return [policy.pi_features_extractor, *memory, policy.mlp_extractor.policy_net, policy.action_net]
    if hasattr(policy, "q_net_target"):
        _require_stock(policy, policy.q_net)
        return [policy.q_net.features_extractor, policy.q_net.q_net]
    if isinstance(model, nn.Module):
        return [model]
    raise ValueError(f"model: expected an nn.Module or a Stable-Baselines3 model, got {type(model).__name__}")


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

    actor = _actor_of(model)
    modules = list(_leaves(actor))
    if actor[0] is model and any(
        not type(each).__module__.startswith("torch.nn.") or "forward" in vars(each) for each in (model, *modules)
    ):
        from .tracing import traced_layers

        layers = traced_layers(model)
    else:
        layers = []
        for module in modules:
            kind = type(module)
            if kind is nn.Linear:
                layers.append(dense(module.weight, module.bias))
            elif kind is nn.LayerNorm:
                layers.append(layer_norm(module.normalized_shape, module.weight, module.bias, module.eps))
            elif kind in (nn.GRU, nn.LSTM):
                weights = [weight for own in module.all_weights for weight in own]
                layers += recurrent(module.mode.lower(), weights, module.bias, module.num_layers, module.bidirectional)
            elif kind in (nn.GRUCell, nn.LSTMCell):
                raise Refusal(f"a forward that hands {kind.__name__} its last state", "none")
            elif kind in (nn.Tanh, nn.ReLU) and (longer := activated(layers, kind.__name__.lower())):
                layers = longer
            else:
                raise Refusal(SUPPORTED, kind.__name__)
    if not layers:
        raise Refusal("at least one layer", "none")
    return layers


def _with_normalisation(layers: list[Layer], inputs: Inputs) -> list[Layer]:
    """Layers that give, from the signals, what `layers` gave from their normalised values."""
    first, *rest = layers
    width = len(inputs.origin.signals)
    if first.inputs != width:
        raise ValueError(f"model: expected {width} inputs, one for each signal of env, got {first.inputs}")
    if inputs.normalisation is None:
        return layers
    if first.kind == "layer_norm":
        first, rest = identity(width), layers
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
        first = replace(first, weight=first.weight * (limit / KERNEL_CLIP))
    else:
        first = replace(first, weight=first.weight / deviation, bias=first.bias - first.weight @ (mean / deviation))
    return [*before, first, *rest]


def export_policy(
    model: Any, path: str | os.PathLike[str], observe: Sequence[str] | None = None, *, env: Any = None
) -> None:
    """Writes a new file for `--policy`.

    `model` is a module of Linear, LayerNorm, GRU, LSTM, Tanh and ReLU layers that ends in nine logits, or a PPO, A2C
    or DQN with an MlpPolicy, or a RecurrentPPO with an MlpLstmPolicy. `env` is the environment that it was trained in,
    wrappers and all; a Stable-Baselines3 model brings its own. It gives the signals, the world and any normalisation.
    Without one, `observe` names the signals.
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
        network["layers"] = [layer.describe() for layer in layers]
        network["weights"] = base64.b64encode(b"".join(layer.pack() for layer in layers)).decode()
        brain = connection.call(Request.BRAIN, encode(network))
    file = Path(path).open("xb")  # noqa: SIM115  (closing can fail too, on a full disk)
    try:
        with file:
            file.write(brain)
    except BaseException:
        Path(path).unlink()
        raise
