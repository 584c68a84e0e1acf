"""Sweeps and scenarios, under a built-in policy or any callable. docs/python-policies.md is the guide."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from .callables import Act, CallablePolicy, name_of
from .calls import OnProgress, call
from .tasks import TASKS, observe_of

Place = str | os.PathLike[str]
Result = dict[str, Any]
Runs = Act | Place | list[Act | Place] | tuple[Act | Place, ...]

SLOTS = 1024
MOST_SLOTS = 2**16
#: Seconds for one call of a policy. The first may have a network to compile.
TIMEOUT = 300.0


def _acting(
    policy: object,
    params: Mapping[str, Any] | None,
    slots: int | None,
    timeout: float | None,
    observe: Sequence[str] | None = None,
) -> Result:
    """The keywords of `call` that say who acts."""
    if not isinstance(params, Mapping | None):
        raise ValueError(f"params: expected a dict, got {params!r}")
    if policy is None or isinstance(policy, str | os.PathLike):
        for name, value in (("slots", slots), ("timeout", timeout), ("observe", observe)):
            if value is not None:
                raise ValueError(f"{name}: is for a callable; expected one as the policy")
        changes = [(["params", key], value) for key, value in (params or {}).items()]
        return {"changes": changes if policy is None else [(["policy"], policy), *changes]}

    slots, timeout = SLOTS if slots is None else slots, TIMEOUT if timeout is None else timeout
    if isinstance(slots, bool) or not isinstance(slots, Integral) or not 1 <= slots <= MOST_SLOTS:
        raise ValueError(f"slots: expected a whole number from 1 to {MOST_SLOTS}, got {slots!r}")
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not timeout > 0:
        raise ValueError(f"timeout: expected seconds above 0, got {timeout!r}")
    named = {name_of(policy): policy} if callable(policy) else policy
    if not (isinstance(named, Mapping) and named and all(isinstance(n, str) and callable(f) for n, f in named.items())):
        raise ValueError(f"policy: expected a name, a path, a callable, or names with callables, got {policy!r:.80}")
    policies = [CallablePolicy(name, act, params or {}, int(slots), observe) for name, act in named.items()]
    if params and not any(each.takes_params for each in policies):
        raise ValueError("params: would change nothing; expected a policy with a parameter named params")
    chosen = [(["policy"], policies[0].name)] if callable(policy) else []
    return {"changes": chosen, "policies": policies, "timeout": float(timeout)}


def sweep(
    plan: Mapping[str, Any] | Place | None = None,
    policy: Act | Mapping[str, Act] | Place | None = None,
    *,
    out: Place | None = None,
    params: Mapping[str, Any] | None = None,
    observe: Sequence[str] | None = None,
    slots: int | None = None,
    timeout: float | None = None,
    threads: int | None = None,
    csv: bool | None = None,
    transitions: bool | None = None,
    activity: bool | None = None,
    extend: bool | None = None,
    precision: Mapping[str, float] | None = None,
    shard: str | None = None,
    queue: str | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Plays every episode of a plan under each of its conditions, and gives what `salticid sweep --json` prints.

    A callable policy is `act(observations, first)`, and returns an action for each of the `slots` rows. It is also
    given `params` and `random` if it has parameters of those names.
    """
    options = {"out": out, "threads": threads, "csv": csv, "transitions": transitions, "shard": shard, "queue": queue}
    options |= {"activity": activity, "extend": extend}
    acting = _acting(policy, params, slots, timeout, observe)
    return dict(call("sweep", plan or {}, options | {"precision": precision}, on_progress=on_progress, **acting))


def attribute(
    plan: Mapping[str, Any] | Place | None = None,
    policy: Act | Place | None = None,
    *,
    over: Iterable[str] | str | None = None,
    permutations: int | None = None,
    params: Mapping[str, Any] | None = None,
    observe: Sequence[str] | None = None,
    slots: int | None = None,
    timeout: float | None = None,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> Result:
    """Plays every combination of lesions, and gives what `salticid attribute --json` prints.

    The other options are those of `sweep`, such as `out`.
    """
    acting = _acting(policy, params, slots, timeout, observe)
    options |= {"over": _listed(over), "permutations": permutations}
    return dict(call("attribute", plan or {}, options, on_progress=on_progress, **acting))


def record(
    plan: Mapping[str, Any] | Place | None = None,
    policy: Act | Mapping[str, Act] | Place | None = None,
    *,
    out: Place,
    **options: Any,
) -> Result:
    """Sweeps, and also writes every step to Parquet. `salticid.datasets` reads it."""
    return sweep(plan, policy, out=out, transitions=True, **options)


def scenarios(
    names: Iterable[Place] | Place | None = None,
    policy: Act | Place | None = None,
    *,
    episodes: int | None = None,
    world: Mapping[str, Any] | None = None,
    lesion: Iterable[str] | None = None,
    interventions: Sequence[Mapping[str, Any]] | None = None,
    reflexes: float | None = None,
    params: Mapping[str, Any] | None = None,
    slots: int | None = None,
    timeout: float | None = None,
) -> Result:
    """Scores a policy on scenarios, suites or files of them, and gives what `salticid scenarios --json` prints."""
    if isinstance(policy, Mapping):
        raise ValueError("policy: expected one policy to score, got a dict")
    options = {"episodes": episodes, "world": world, "lesion": _listed(lesion), "reflexes": reflexes}
    acting = _acting(policy, params, slots, timeout)
    return dict(
        call("scenarios", None, options | {"scenarios": _listed(names), "interventions": interventions}, **acting)
    )


def score(
    policy: Runs | Mapping[str, Runs],
    *,
    tasks: Iterable[str] | None = None,
    levels: Iterable[int] | None = None,
    seeds: str | None = None,
    sample_actions: bool | None = None,
    observe: Sequence[str] | None = None,
    slots: int | None = None,
    timeout: float | None = None,
    out: Place | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> Result:
    """Scores a policy on the benchmark, and gives what `salticid score --json` prints.

    It may be one for all the tasks or a dict with one for each, and each may be a list of several training runs.
    Unless `observe` says otherwise, a callable gets the rows of that task's Gymnasium environment.
    """
    chosen = _listed(tasks)
    by_task = policy if isinstance(policy, Mapping) else dict.fromkeys(map(str, chosen or TASKS), policy)
    names: dict[str, list[Place]] = {}
    acting: Result = {"policies": []}
    for task, runs in by_task.items():
        for run, each in enumerate(runs if isinstance(runs, list | tuple) else [runs]):
            name = f"{name_of(each)} ({task}, {run})" if callable(each) else each
            names.setdefault(task, []).append(name)
            if callable(each):
                own = _acting({name: each}, None, slots, timeout, observe or observe_of(task))
                acting = {"policies": acting["policies"] + own["policies"], "timeout": own["timeout"]}
    if not acting["policies"]:
        _acting(None, None, slots, timeout, observe)
    config: Result = {"policy": names, "tasks": chosen, "levels": levels and list(levels), "seeds": seeds}
    config["sample_actions"] = sample_actions
    given = {key: value for key, value in config.items() if value is not None}
    return dict(call("score", given, {"out": out, "threads": threads}, on_progress=on_progress, **acting))


def verify(folder: Place, *, sample: int | Literal["all"] | None = None, threads: int | None = None) -> Result:
    """Checks a folder of results, and plays a sample again. The result has `ok` and `problems`."""
    return dict(call("verify", os.fspath(folder), {"sample": sample, "threads": threads}))


def report(folder: Place, *, out: Place | None = None) -> Path:
    """Draws a bundle as one HTML page, and gives its path."""
    return Path(call("report", os.fspath(folder), {"out": out}))


def merge(folders: Iterable[Place], *, out: Place, csv: bool | None = None, threads: int | None = None) -> Result:
    """Joins the shards of a sweep, and gives the summary."""
    return dict(call("merge", _listed(folders), {"out": out, "csv": csv, "threads": threads}))


def _listed(items: Iterable[Place] | Place | None) -> list[Place] | None:
    if items is None:
        return None
    return [items] if isinstance(items, str | os.PathLike) else list(items)
