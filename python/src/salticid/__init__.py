"""Environments for salticid's spider. The simulation runs in a Node process; this package only talks to it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from .agent import NetworkAgent
from .connectomes import run_assay, run_experiment
from .env import SpiderEnv
from .errors import CallOrderError, HostError, PolicyError
from .export import export_policy
from .network import Network, Spikes
from .sweeps import attribute, merge, record, report, scenarios, score, sweep, verify
from .tasks import TASKS

if TYPE_CHECKING:
    from .vector import SpiderVectorEnv

__all__ = [
    "CallOrderError",
    "HostError",
    "Network",
    "NetworkAgent",
    "PolicyError",
    "SpiderEnv",
    "SpiderVectorEnv",
    "Spikes",
    "attribute",
    "export_policy",
    "merge",
    "record",
    "report",
    "run_assay",
    "run_experiment",
    "scenarios",
    "score",
    "sweep",
    "verify",
]


def _register(name: str, **settings: Any) -> None:
    gymnasium.register(
        f"salticid/{name}-v0",
        entry_point="salticid.env:SpiderEnv",
        vector_entry_point="salticid.vector:from_make_vec",
        # Both of these wrappers demand a reset, which a restored snapshot must not have. The host checks every call.
        order_enforce=False,
        disable_env_checker=True,
        **settings,
    )


_register("Spider")
for _name, _task in TASKS.items():
    _register(_name.title(), reward_threshold=_task.reward_threshold, kwargs={"task": _name})


def __getattr__(name: str) -> Any:
    # Loaded on first use, since it needs a later Gymnasium than the rest does.
    if name == "SpiderVectorEnv":
        return import_module(".vector", __name__).SpiderVectorEnv
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
