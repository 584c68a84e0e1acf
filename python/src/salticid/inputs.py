"""Works out what stood between the simulator and a trained network, or refuses to guess."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .base import Spiders
from .origin import Origin

LIBRARIES = ("gymnasium.", "stable_baselines3.", "sb3_contrib.")
#: Those libraries' wrappers whose `step` and `reset` pass observations and actions on as they are.
PLAIN_WRAPPERS = {
    *("Wrapper", "VectorWrapper", "VecEnvWrapper", "RewardWrapper", "VectorRewardWrapper", "NormalizeReward"),
    *("TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "Autoreset", "DictInfoToList", "VecCheckNan"),
    *("Monitor", "VecMonitor", "RecordEpisodeStatistics", "RecordVideo", "VecVideoRecorder", "RenderCollection"),
    *("HumanRendering", "NumpyToTorch", "ArrayConversion"),
}
STEPPING_METHODS = ("reset", "step", "step_async", "step_wait")
GIVE_ENV = "pass the environment that it was trained in as env=, with any VecNormalize or NormalizeObservation"


@dataclass(frozen=True)
class Normalisation:
    """The network reads clip((signal - mean) / deviation, -limit, limit)."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    limit: float


@dataclass(frozen=True)
class Inputs:
    #: The simulator's own observation space.
    space: Any
    origin: Origin
    normalisation: Normalisation | None = None
    #: Even one that only scales rewards.
    behind_vec_normalize: bool = False


def library_owner(thing: object, method: str) -> str | None:
    """The name of the class that defines the method, if it is Gymnasium's or Stable-Baselines3's."""
    owner = next((each for each in type(thing).__mro__ if method in vars(each)), None)
    is_theirs = owner is not None and owner.__module__.startswith(LIBRARIES) and method not in vars(thing)
    return owner.__name__ if owner and is_theirs else None


def _is_a(env: object, name: str) -> bool:
    """By name, so that no trainer need be imported."""
    return type(env).__name__ == name and type(env).__module__.startswith(LIBRARIES)


def _is_plain(wrapper: object) -> bool:
    owners = {library_owner(wrapper, method) for method in STEPPING_METHODS if hasattr(type(wrapper), method)}
    # VecEnv.step only calls the two halves.
    return owners - {"VecEnv"} <= PLAIN_WRAPPERS


def _of_space(space: Any) -> Inputs:
    origin = Origin.of(space)
    if origin is None:
        raise ValueError(f"env: expected the flat observations of a salticid environment, got {type(space).__name__}")
    return Inputs(space, origin)


def _normalised(inner: Inputs, wrapper: Any, limit: float) -> Inputs:
    name, statistics = type(wrapper).__name__, wrapper.obs_rms
    if inner.normalisation:
        raise ValueError(f"env: expected at most one normalisation, got {name} around another")
    if statistics.count < 1:
        raise ValueError(f"env: expected the {name} that was used in training, got one that has seen no observation")
    mean, variance = (np.asarray(values, np.float64) for values in (statistics.mean, statistics.var))
    return replace(inner, normalisation=Normalisation(mean, np.sqrt(variance + wrapper.epsilon), limit))


def _trace(env: Any) -> Inputs:
    """Follows wrappers down to the simulator."""
    # Wrappers forward the attributes that they lack, so only an object's own count.
    own = getattr(env, "__dict__", {})
    if isinstance(own.get("_spiders"), Spiders):
        owners = [getattr(type(env), method).__module__ for method in STEPPING_METHODS if hasattr(type(env), method)]
        if all(module.startswith(("salticid.", *LIBRARIES)) for module in owners):
            return _of_space(own["_spiders"].observation_space)
    elif _is_a(env, "VecNormalize"):
        # One that was unpickled has no environment, but it has that environment's space.
        inner = _of_space(env.observation_space) if env.venv is None else _trace(env.venv)
        return replace(_normalised(inner, env, env.clip_obs) if env.norm_obs else inner, behind_vec_normalize=True)
    elif _is_a(env, "NormalizeObservation"):
        return _normalised(_trace(env.env), env, np.inf)
    elif _is_a(env, "DummyVecEnv") or _is_a(env, "SyncVectorEnv"):
        first, *others = map(_trace, env.envs)
        if any(other.normalisation or first.normalisation for other in others):
            raise ValueError("env: expected one normalisation, got one for each slot; pass one slot's environment")
        if any(other.origin.signals != first.origin.signals for other in others):
            raise ValueError("env: expected every slot to observe the same signals, got slots that differ")
        return first
    elif _is_a(env, "SubprocVecEnv"):
        return _trace_subprocesses(env)
    elif ("venv" in own or "env" in own) and _is_plain(env):
        return _trace(own.get("venv", own.get("env")))
    raise ValueError(
        f"env: expected a salticid environment, as it is or normalised, got {type(env).__name__}, which may change "
        "observations or actions; if it changes neither, pass the environment inside it as env="
    )


def _trace_subprocesses(env: Any) -> Inputs:
    """The wrappers are out of reach, but `gymnasium.make` lists them in each environment's spec."""
    specs = [None] if env.closed else env.get_attr("spec")
    for spec in specs:
        if spec is None or not all(
            each.name in PLAIN_WRAPPERS and each.entry_point.startswith(LIBRARIES) for each in spec.additional_wrappers
        ):
            raise ValueError("env: cannot see into this SubprocVecEnv; pass one made like its own as env=")
    return _of_space(env.observation_space)


def _was_behind_vec_normalize(model: Any, origin: Origin | None) -> bool:
    original = model._last_original_obs
    if not hasattr(model, "replay_buffer"):
        return original is not None
    # An off-policy model always keeps one: behind VecNormalize the simulator's last, and otherwise the one before.
    if model._last_obs is not None:
        space = model.observation_space
        return bool(((model._last_obs < space.low) | (model._last_obs > space.high)).any())
    return origin is not None and origin.gave(original)


def _check_against_model(inputs: Inputs, model: Any) -> None:
    """A model may have been given another environment since it was trained."""
    origin = Origin.of(model.observation_space)
    if origin and origin.signals != inputs.origin.signals:
        raise ValueError(f"env: {signals_differ(origin.signals, inputs.origin.signals)}")
    # Gymnasium's normalisation shows in the space, and VecNormalize's does not.
    is_unbounded = not model.observation_space.is_bounded()
    if not (inputs.normalisation if is_unbounded else model.observation_space == inputs.space):
        raise ValueError(f"env: its observation space is not the model's; {GIVE_ENV}")
    if not hasattr(model, "_last_obs"):
        return
    saw_signals = origin is not None and origin.gave(model._last_obs)
    if saw_signals and inputs.normalisation:
        raise ValueError("env: the model was trained on the signals as they are, got an env that normalises them")
    if not saw_signals and not inputs.behind_vec_normalize and _was_behind_vec_normalize(model, origin):
        raise ValueError(f"model: it was trained behind VecNormalize, whose statistics it does not hold; {GIVE_ENV}")


def signals_differ(trained: Sequence[str], given: Sequence[str]) -> str:
    pairs = enumerate(zip([*trained, "nothing"], [*given, "nothing"], strict=False))
    column, (expected, got) = next((index, pair) for index, pair in pairs if pair[0] != pair[1])
    return f"expected the signals that the model was trained on, with {expected} in column {column}, got {got}"


def inputs_of(model: Any, env: Any) -> Inputs | None:
    """None for a bare network with no environment: it is then the whole way from signals to logits."""
    if not hasattr(model, "observation_space"):
        return None if env is None else _trace(env)
    origin = Origin.of(model.observation_space)
    env = getattr(model, "env", None) if env is None else env
    if env is not None:
        inputs = _trace(env)
        _check_against_model(inputs, model)
        # The model's own record is of the world that it began in, even if `env` only shows the wrappers.
        return inputs if origin is None or env is getattr(model, "env", None) else replace(inputs, origin=origin)
    if not hasattr(model, "_last_obs"):
        raise ValueError(f"model: a policy does not know what its inputs were; pass the whole model, or {GIVE_ENV}")
    if origin is None or not origin.gave(model._last_obs):
        raise ValueError(f"model: nothing shows that it was trained on the signals as they are; {GIVE_ENV}")
    return Inputs(model.observation_space, origin)
