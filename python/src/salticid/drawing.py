"""A slot as a picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

GROUND = {
    ".": (222, 214, 190),
    ":": (150, 170, 120),
    "=": (190, 170, 140),
    "#": (70, 64, 58),
    "~": (169, 203, 227),
    "E": (176, 196, 222),
    "I": (132, 160, 200),
    "D": (92, 120, 170),
}
#: How brightly a cell is lit, by how well the spider sees it.
LIGHT = {"foveal": 1.14, "peripheral": 1.04, "occluded": 0.8, "outside": 0.9}
NIGHT_TINT = (0.5, 0.55, 0.75)
FOOD, PREDATOR, SPIDER, EYE = (0, 158, 115), (213, 70, 0), (25, 25, 25), (255, 255, 255)
LARGEST_SIDE = 1024


def draw(terrain: Sequence[str], state: dict[str, Any], visibility: Sequence[Sequence[str]]) -> NDArray[np.uint8]:
    side = min(32, LARGEST_SIDE // max(len(terrain), len(terrain[0])) // 2 * 2)
    cells = np.array([[GROUND[symbol] for symbol in row] for row in terrain], float)
    cells *= np.array([[LIGHT[zone] for zone in row] for row in visibility])[..., None]
    if state["night"]:
        cells *= NIGHT_TINT
    image: NDArray[np.uint8] = cells.clip(0, 255).astype(np.uint8).repeat(side, 0).repeat(side, 1)
    down, across = (np.indices((side, side)) + 0.5) / side - 0.5

    def disc(cell: Sequence[int], colour: Sequence[int], radius: float, dx: float = 0, dy: float = 0) -> None:
        square = image[cell[1] * side : (cell[1] + 1) * side, cell[0] * side : (cell[0] + 1) * side]
        square[(across - dx) ** 2 + (down - dy) ** 2 <= radius**2] = colour

    for food in state["food"]:
        disc(food, FOOD, 0.22)
    for predator in state["predators"]:
        disc(predator["cell"], PREDATOR, 0.46)
    disc(state["cell"], SPIDER, 0.36)
    disc(state["cell"], EYE, 0.1, 0.18 * state["heading"][0], 0.18 * state["heading"][1])
    return image
