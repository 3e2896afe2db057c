"""Draws one member from above, with its rays, and needs no window."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from physics.learning.circuit import Circuit
from physics.learning.sensors import OWN_VALUES

SIZE, SCALE = 320, 3.5  # pixels, and pixels per meter
SUPERSAMPLING = 2
GRASS, ROAD, EDGE, RAY, CAR = "#79a857", "#565b63", "#f2f2ee", "#ffd54a", "#e0352b"


def picture(circuit: Circuit, member: int) -> NDArray[np.uint8]:
    """RGB, with +Y up and the vehicle in the middle."""
    batch, sensors, size = circuit.batch, circuit.sensors, SIZE * SUPERSAMPLING
    center = complex(*batch.positions[member, :2])
    facing = np.exp(1j * np.radians(batch.headings[member]))
    image = Image.new("RGB", (size, size), GRASS)
    pen = ImageDraw.Draw(image)

    def pixels(offsets: NDArray[np.complex128]) -> list[float]:
        places = offsets.conj() * SCALE * SUPERSAMPLING + (1 + 1j) * size / 2
        return [number for place in places.tolist() for number in (place.real, place.imag)]

    left, right = circuit.track.edges() @ (1, 1j) - center
    for panel in np.column_stack([left[:-1], left[1:], right[1:], right[:-1]]):
        if np.abs(panel).min() < SIZE / SCALE + circuit.track.width:
            pen.polygon(pixels(panel), ROAD)
    for side in (left, right):
        pen.line(pixels(side), EDGE, 2 * SUPERSAMPLING)
    ranges = circuit.observations[member, OWN_VALUES:] * sensors.reach
    for end in 1j * facing * np.exp(-1j * sensors.angles) * ranges:
        pen.line(pixels(np.array([0j, end])), RAY)
    low, high = (
        complex(*(end - batch.blueprint.body.center_of_mass)[:2]) for end in batch.blueprint.bounds
    )
    corners = np.array([low, complex(high.real, low.imag), high, complex(low.real, high.imag)])
    pen.polygon(pixels(corners * facing), CAR)
    return np.array(image.reduce(SUPERSAMPLING))
