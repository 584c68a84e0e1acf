"""The infos of a vector step in which episodes ended."""

from typing import Any

import numpy as np

from .base import Spiders

Infos = dict[str, Any]

#: Up to this many endings are quicker to copy one by one than with arrays of indices.
FEW = 4


class Endings:
    """Laid out as `SyncVectorEnv` lays out the single environment's, with CleanRL's `episode` in `final_info`.

    Making the arrays costs more than filling them, so they are made blank beforehand. Each is filled only once.
    """

    def __init__(self, slots: int, same_step: bool) -> None:
        self.is_filled = False
        self._masks = masks = np.zeros((11 if same_step else 6, slots), np.bool_)
        self._returns, self._lengths = returns, lengths = np.zeros(slots), np.zeros(slots, np.int64)
        self._scores, self._causes = np.zeros(slots), np.empty(slots, object)
        self._counts = counts = np.zeros((3, slots), np.int64)
        self._infos: Infos = {
            "episode_return": returns,
            "_episode_return": masks[0],
            "episode_length": lengths,
            "_episode_length": masks[1],
            "score": self._scores,
            "_score": masks[2],
            "meals": counts[0],
            "_meals": masks[3],
            "bites": counts[1],
            "_bites": masks[4],
            "cause_of_death": self._causes,
            "_cause_of_death": masks[5],
        }
        self._episode: Infos | None = None
        if same_step:
            # Not at the top level, where Gymnasium's RecordEpisodeStatistics puts its own.
            self._episode = {"r": np.zeros(slots), "_r": masks[6], "l": np.zeros(slots, np.int64), "_l": masks[7]}
            self._infos["episode"], self._infos["_episode"] = self._episode, masks[8]
            self._infos = {
                "final_obs": np.empty(slots, object),
                "_final_obs": masks[9],
                "final_info": self._infos,
                "_final_info": masks[10],
            }

    def fill(self, spiders: Spiders, count: int) -> Infos:
        """From the `count` episodes that the last step ended."""
        self.is_filled = True
        batch, episode = spiders.batch, self._episode
        which: Any
        for which in range(count) if count <= FEW else [slice(count)]:
            slots = batch.ended_slots.item(which) if count <= FEW else batch.ended_slots[which].astype(np.intp)
            self._masks[:, slots] = True
            self._returns[slots] = returns = batch.ended_returns[which]
            self._lengths[slots] = lengths = batch.ended_lengths[which]
            self._scores[slots] = batch.ended_scores[which]
            self._counts[:, slots] = counts = batch.ended_counts[which].T
            self._causes[slots] = spiders.causes[counts[2]]
            if episode is not None:
                episode["r"][slots], episode["l"][slots] = returns, lengths
                rows = batch.ended_observations[which]
                self._infos["final_obs"][slots] = (
                    spiders.observation(rows)
                    if count <= FEW
                    else np.fromiter(spiders.each_observation(rows), object, count)
                )
        return self._infos
