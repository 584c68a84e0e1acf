"""Turns a network trained in PyTorch or Stable-Baselines3 into a brain that the kernel runs."""

import base64
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from .connection import Connection, Request, encode


def _actor_of(model: Any) -> list[Any]:
    """The modules between an observation and the actions' logits."""
    from torch import nn

    policy = getattr(model, "policy", model)
    if getattr(model, "get_vec_normalize_env", lambda: None)() and model.get_vec_normalize_env().norm_obs:
        raise ValueError("model: expected one trained on the signals as they are, got one behind VecNormalize")
    if hasattr(policy, "lstm_actor"):
        raise ValueError("model: expected a plain MLP, got a recurrent policy")
    if hasattr(policy, "mlp_extractor"):
        return [policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net]
    if hasattr(policy, "q_net_target"):
        return [policy.q_net.features_extractor, policy.q_net.q_net]
    if isinstance(model, nn.Module):
        return [model]
    raise ValueError(f"model: expected an nn.Sequential or a Stable-Baselines3 model, got {type(model).__name__}")


def _leaves(modules: Sequence[Any]) -> Iterator[Any]:
    """Only a Sequential says in what order its parts run, so no other container is looked into."""
    from torch import nn

    for module in modules:
        if type(module).forward is nn.Sequential.forward:
            yield from _leaves(list(module))
        elif type(module) not in (nn.Identity, nn.Flatten, nn.Dropout) and type(module).__name__ != "FlattenExtractor":
            yield module


def export_policy(model: Any, path: str | os.PathLike[str], observe: Sequence[str] | None = None) -> None:
    """Writes a new file for `--policy`.

    `model` is an `nn.Sequential` of Linear, Tanh and ReLU layers that ends in nine logits, or a PPO, A2C or DQN
    with an MlpPolicy. `observe` is what its environment was given, if anything.
    """
    from torch import nn

    layers: list[dict[str, Any]] = []
    rows = []
    for module in _leaves(_actor_of(model)):
        if type(module) is nn.Linear:
            weight = module.weight.detach().float().cpu().numpy()
            bias = np.zeros(len(weight)) if module.bias is None else module.bias.detach().float().cpu().numpy()
            rows.append(np.column_stack([weight, bias]).astype("<f4").tobytes())
            layers.append({"units": len(weight), "activation": "linear"})
        elif type(module) in (nn.Tanh, nn.ReLU) and layers and layers[-1]["activation"] == "linear":
            layers[-1]["activation"] = type(module).__name__.lower()
        else:
            expected = "an nn.Sequential of Linear layers, each followed by Tanh, ReLU or neither"
            raise ValueError(f"model: expected {expected}, got {type(module).__name__}")
    network = {"observe": observe, "layers": layers, "weights": base64.b64encode(b"".join(rows)).decode()}
    with closing(Connection(None, None, shared_memory=False)) as connection:
        brain = connection.call(Request.BRAIN, encode(network))
    with Path(path).open("xb") as file:
        file.write(brain)
