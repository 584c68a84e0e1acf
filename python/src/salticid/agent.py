"""Lets a spiking network play any Gymnasium environment that has discrete actions. docs/bodies.md is the guide."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

from .network import Network, Selector

#: A Kenyon cell stays eligible for about a second.
PAUSE_MS = 4000


class Input(NamedTuple):
    """Its neurons fire at the top rate when this entry of the flattened observation is `full`, which may be negative.

    The rate falls in a line to nothing at `zero`, and stays there beyond it.
    """

    entry: int
    neurons: Selector
    full: float = 1.0
    zero: float = 0.0


class NetworkAgent:
    """One step of the environment is one window of the network. The most spikes per neuron wins."""

    def __init__(
        self,
        network: Network,
        env: gymnasium.Env[Any, Any],
        inputs: Sequence[Input | tuple[Any, ...]],
        outputs: Mapping[int, Selector],
        *,
        top_hz: float = 150,
        default_action: int | None = None,
    ) -> None:
        """`default_action` is taken after silence or a tie; the first action, unless given."""
        actions, self._space = env.action_space, env.observation_space
        if not isinstance(actions, spaces.Discrete):
            raise ValueError(f"env: expected Discrete actions, got {actions}")
        if not self._space.is_np_flattenable:
            raise ValueError(f"env: expected observations of a fixed size, got {self._space}")
        self.network, self._top_hz = network, top_hz
        self._default = int(actions.start) if default_action is None else default_action
        for name, action in (*(("outputs", own) for own in outputs), ("default_action", self._default)):
            if action not in actions:
                raise ValueError(f"{name}: expected an action of {actions}, got {action!r}")
        if not (inputs and outputs):
            raise ValueError("expected some inputs and some outputs")

        channels, size = [Input(*own) for own in inputs], spaces.flatdim(self._space)
        for at, (entry, _, full, zero) in enumerate(channels):
            if entry not in range(size) or not (np.isfinite(full - zero) and full != zero):
                raise ValueError(f"inputs[{at}]: expected an entry below {size}, and finite ends that differ")
        self._entries = np.array([own.entry for own in channels])
        self._zeros, self._spans = np.array([(own.zero, own.full - own.zero) for own in channels], float).T
        members = [network.select(own.neurons) for own in channels]
        self._channel_of = np.repeat(np.arange(len(members)), [len(own) for own in members])
        self._driven, self._place_of = np.unique(np.concatenate(members), return_inverse=True)

        self._actions = list(outputs)
        #: For each neuron, 1 more than the position of the action that it votes for.
        self._votes_for = np.zeros(network.neurons, np.intp)
        for position, (action, selector) in enumerate(outputs.items()):
            neurons = network.select(selector)
            if self._votes_for[neurons].any() or not len(neurons):
                raise ValueError(f"outputs[{action}]: expected some neurons, and none that another action has")
            self._votes_for[neurons] = position + 1
        self._sizes = np.bincount(self._votes_for)[1:]

    def reset(self, seed: int | None = None) -> None:
        """Call it before each episode. What was learned stays."""
        self.network.reset(trial=seed)

    def act(self, observation: Any) -> int:
        values = np.asarray(spaces.flatten(self._space, observation), float)[self._entries]
        strengths = np.clip((values - self._zeros) / self._spans, 0, 1)
        self.network.set_rates(self._driven, self._top_hz * np.bincount(self._place_of, strengths[self._channel_of]))
        spikes = self.network.advance(self.network.window_steps)
        votes = np.bincount(self._votes_for[spikes.neuron], minlength=len(self._actions) + 1)[1:] / self._sizes
        best = np.flatnonzero(votes == votes.max())
        return self._actions[best[0]] if len(best) == 1 and votes.any() else self._default

    def reinforce(self, reward: float) -> None:
        """A reward's sign chooses the dopamine neurons of the next window, if the network has those."""
        valence: Literal["reward", "punishment"] = "reward" if reward > 0 else "punishment"
        if reward and valence in self.network.valences:
            self.network.reinforce(valence)

    def play(self, env: gymnasium.Env[Any, Any], seed: int | None = None) -> float:
        """Plays one episode, and gives its return."""
        observation, _ = env.reset(seed=seed)
        self.reset(seed)
        total, ended = 0.0, False
        while not ended:
            observation, reward, terminated, truncated, _ = env.step(self.act(observation))
            total, ended = total + float(reward), terminated or truncated
            self.reinforce(float(reward))
        if self.network.learns:
            # The last reward is learned from in a pause, which also keeps this episode from the next one's credit.
            self.network.set_rates(self._driven, 0)
            windows = math.ceil(PAUSE_MS / (self.network.window_steps * self.network.dt_ms))
            self.network.advance(windows * self.network.window_steps)
        return total
