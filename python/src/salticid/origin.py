"""What an observation space says of the environment that made it."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike, NDArray

ATTRIBUTE = "salticid_origin"
ROWS_REMEMBERED = 256


def _checksum(row: ArrayLike) -> int:
    return zlib.crc32(np.asarray(row, np.float32).tobytes())


class Origin(NamedTuple):
    """Stable-Baselines3 saves a model's observation space and last observation, but not its environment.

    So the space carries what `export_policy` needs: the signals, the world, and rows that the simulator really gave,
    to compare with the last that the model was given.
    """

    signals: tuple[str, ...]
    #: The first, if there are several.
    world: dict[str, Any]
    #: A view of slot 0's row, so that it is up to date at no cost to a step.
    row: NDArray[np.float32]
    #: Of that row before each recent reset, since a model is often evaluated between its training and its saving.
    checksums: list[int]

    def mark(self, space: Space[Any]) -> None:
        # As a plain tuple, so that a saved model loads where salticid is not installed.
        setattr(space, ATTRIBUTE, tuple(self))

    @staticmethod
    def of(space: object) -> Origin | None:
        fields = getattr(space, ATTRIBUTE, None)
        return None if fields is None else Origin(*fields)

    def remember_row(self) -> None:
        self.checksums.append(_checksum(self.row))
        del self.checksums[:-ROWS_REMEMBERED]

    def gave(self, rows: NDArray[Any] | None) -> bool:
        """Whether slot 0 of a model's stored observations is, bit for bit, a row that the simulator gave."""
        return rows is not None and _checksum(rows[0]) in (_checksum(self.row), *self.checksums)
