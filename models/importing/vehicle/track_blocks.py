"""Finds tracks that are modeled as two plain blocks, and places road wheels inside them."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from models.importing.vehicle.components import Components
from models.importing.vehicle.cylinders import Cylinder
from models.mesh import Floats

_MAX_TRIED = 16  # components, largest first
_ASPECT = (2.5, 12.0)  # a track's length over its height
_GROUND_RUN = (0.4, 0.97)  # of its length; the ends of a track rise, and those of a beam do not
_GAUGE = (0.25, 1.2)  # between the two tracks, over their length
_TOLERANCE = 0.02  # of the length, between the two sides
_AXLES = 5


def find_implied_wheels(components: Components) -> Iterator[tuple[Floats, list[Cylinder]]]:
    """For each pair of components that could be tracks, the up axis and their road wheels."""
    largest = np.argsort(-components.areas)[:_MAX_TRIED].tolist()
    for order in ((0, 2, 1), (2, 0, 1), (0, 1, 2), (1, 0, 2)):  # lateral, longitudinal, up
        axes = np.eye(3)[list(order)]
        blocks = [components.points(component) @ axes.T for component in largest]
        for pair in combinations(filter(_is_track_shaped, blocks), 2):
            first, second = (np.array([block.min(axis=0), block.max(axis=0)]) for block in pair)
            length, gauge = first[1, 1] - first[0, 1], abs(second[0, 0] - first[0, 0])
            is_abreast = np.abs(second - first)[:, 1:].max() < _TOLERANCE * length
            if is_abreast and _GAUGE[0] < gauge / length < _GAUGE[1]:
                yield axes[2], [wheel for block in pair for wheel in _road_wheels(block, axes)]


def _ground_run(block: Floats) -> tuple[float, float]:
    """Where its flat bottom starts and ends."""
    y = block[block[:, 2] <= block[:, 2].min() + 0.03 * np.ptp(block[:, 2]), 1]
    return float(y.min()), float(y.max())


def _is_track_shaped(block: Floats) -> bool:
    width, length, height = np.ptp(block, axis=0)
    if not (0 < 3 * width < length and _ASPECT[0] * height < length < _ASPECT[1] * height):
        return False
    return bool(_GROUND_RUN[0] < np.ptp(_ground_run(block)) / length < _GROUND_RUN[1])


def _road_wheels(block: Floats, axes: Floats) -> list[Cylinder]:
    low, high = block.min(axis=0), block.max(axis=0)
    places = np.linspace(*_ground_run(block), _AXLES)
    radius = float(min((high[2] - low[2]) / 3, (places[1] - places[0]) / 2))
    hubs = [np.array([(low[0] + high[0]) / 2, y, low[2] + radius]) @ axes for y in places]
    return [Cylinder(hub, axes[0], radius, float(high[0] - low[0])) for hub in hubs]
