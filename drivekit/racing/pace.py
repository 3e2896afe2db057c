"""How fast a vehicle may go, from the bends, crests and surfaces of the road ahead."""

import math

import numpy as np
from panda3d.core import Vec3

from drivekit.level.circuit import Circuit
from models.mesh import Integers
from physics import Simulation
from physics.core.units import GRAVITY
from physics.lab.handling import Handling
from physics.lab.steering import TIGHTEST_LANE

STEP = 4.0  # m between the stations at which the road is read
SIGHT = 320.0  # m; a stop from 200 km/h on a wet road
STRIP_WIDTH = 2.0  # m between the rays across the road
MOST_STRIPS = 15
RAY_HEIGHT = 3.0  # m above the center line: over a banked edge, and under a bridge
TOP_SPEED, CRAWL = 120.0, 3.0  # m/s
BRAKING_FRACTION = 0.85  # of the grip in use; the rest is for the speed controller's errors
LEAST_BRAKING = 0.1  # of the squared grip, kept for braking in the hardest turn


class Pace:
    """Reads the road ahead with rays, once a lap, so that it notices a change of surface."""

    def __init__(self, simulation: Simulation, circuit: Circuit) -> None:
        self._simulation, self._circuit = simulation, circuit
        line, count = circuit.line, max(round(circuit.length / STEP), 4)
        self.step = line.length / count
        distances = np.arange(count) * self.step
        self.points = np.array([circuit.place(distance)[0] for distance in distances.tolist()])
        self._curvatures = np.interp(distances, line.distances, line.curvatures)
        heights = self.points[:, 2]
        self._climbs = np.roll(heights, -1) - heights
        rounding = 2 * heights - np.roll(heights, 2) - np.roll(heights, -2)
        self._crests = np.maximum(rounding, 0) / (2 * self.step) ** 2  # 1/m
        strips = min(max(round(circuit.width / STRIP_WIDTH), 1), MOST_STRIPS)
        self._strip_width = circuit.width / strips
        self._offsets = (np.arange(strips) - (strips - 1) / 2) * self._strip_width
        self._grips = np.full((count, strips), np.nan)  # factors, as a `Surface` has them

    def stations(self, start: float, length: float) -> Integers:
        """Those of a stretch of road. They count on from lap to lap."""
        count = min(math.ceil(length / self.step) + 1, len(self.points) - 1)
        return math.floor(start / self.step) + np.arange(count)

    def look(self, distance: float, stretch: float) -> None:
        """Call it before `grip` and `plan`. `bend` and `grip` sum up the next `stretch` m."""
        stations = self.stations(distance, SIGHT)
        self._ahead, self._past = stations % len(self.points), distance % self.step
        self._grips[self._ahead[0] - 1] = np.nan
        for row, strip in np.argwhere(np.isnan(self._grips[self._ahead])).tolist():
            self._grips[self._ahead[row], strip] = self._read_grip(self._ahead[row], strip)
        seen = self._grips[self._ahead]
        is_hidden = np.isnan(seen)
        usual = 1.0 if is_hidden.all() else seen[~is_hidden].mean()
        self._seen = np.where(is_hidden, usual, seen)
        near = round(stretch / self.step) + 1
        self._means: list[float] = self._seen[:near].mean(axis=0).tolist()
        self.bend = float(self._curvatures[self._ahead[:near]].sum() * self.step)  # rad, rightward

    def grip(self, left: float, right: float) -> float:
        """The mean factor on grip over the stretch, on the worst strip between two offsets."""
        return min(self._means[self._strips(left, right)])

    def plan(
        self, handling: Handling, effort: float, left: float, right: float, lead: float
    ) -> tuple[float, float]:
        """The speed to have `lead` m on, and its rate of change, between two offsets.

        With a cornering limit a, a bend of curvature κ on a crest of curvature c allows

            v² = a / (κ + a c / g)

        A backward pass then brakes for each station with what the friction ellipse leaves.
        """
        grips = self._seen[:, self._strips(left, right)].min(axis=1).tolist()
        limits = {grip: handling.limits_on(grip) for grip in set(grips)}
        curvatures = self._curvatures[self._ahead]
        scales = np.maximum(1 - curvatures * (left + right) / 2, TIGHTEST_LANE)  # of the radius
        columns = np.abs(curvatures) / scales, scales, self._crests[self._ahead]
        rows = np.column_stack([*columns, self._climbs[self._ahead], grips]).tolist()
        first, part = divmod((self._past + lead) / self.step, 1)
        square = onward = TOP_SPEED**2
        for curvature, scale, crest, climb, grip in reversed(
            rows[min(int(first), len(rows) - 1) :]
        ):
            cornering, braking = limits[grip]
            cornering *= effort
            demand = curvature / cornering + crest / GRAVITY  # of the grip, per v²
            left_over = math.sqrt(max(1 - (square * demand) ** 2, LEAST_BRAKING))
            shed = effort * BRAKING_FRACTION * braking * left_over * scale * self.step
            onward, square = square, min(square + 2 * (shed + GRAVITY * climb), TOP_SPEED**2)
            square = max(square if square * demand < 1 else 1 / demand, CRAWL**2)
        slowing = min(onward - square, 0.0)
        return math.sqrt(square + slowing * part), slowing / (2 * self.step)

    def _strips(self, left: float, right: float) -> slice:
        count, width = len(self._offsets), self._strip_width
        first = min(max(math.floor(left / width + count / 2), 0), count - 1)
        return slice(first, max(math.floor(right / width + count / 2), first) + 1)

    def _read_grip(self, station: int, strip: int) -> float:
        """NaN where a vehicle hides the road, so that it is read again."""
        position, _ = self._circuit.place(station * self.step, self._offsets[strip])
        start, simulation = position + Vec3(0, 0, RAY_HEIGHT), self._simulation
        if (hit := simulation.cast_ray(start, Vec3.down(), 2 * RAY_HEIGHT)) is None:
            return 1.0  # a jump
        if simulation.group_of(hit[1]):
            return math.nan
        return simulation.runtime.surface_of(hit[1], start + Vec3.down() * hit[0]).grip
