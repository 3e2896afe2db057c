"""A careful driver for the off-road trail."""

import math

from physics import Vehicle

PATIENCE = 8.0  # s without a meter of progress, after which the vehicle is stuck


def drive(sim, trail, preset, start, end, speed=3.0, low_range=True, lockers=True, watch=None):
    """Starts from rest and follows the line. Returns how far along it the vehicle gets."""
    line = trail.line
    place = line.locate(*trail.center_line[start, :2], start)
    car = Vehicle.spawn(sim, preset, trail.center_line[start], -math.degrees(place.bearing))
    controls = car.controls
    controls.low_range, controls.lock_differentials = low_range, lockers
    best, best_time, effort = start, sim.time, 0.0
    while place.distance < end and sim.time < best_time + PATIENCE:
        position, forward = car.body.get_pos(), car.body.get_quat().get_forward()
        place = line.locate(position.x, position.y, place.distance)
        if abs(place.offset) > trail.width / 2:
            break
        if place.distance > best + 1:
            best, best_time = place.distance, sim.time
        veer = math.remainder(place.bearing - math.atan2(forward.x, forward.y), math.tau)
        bend = line.curvature(place.distance + 2)
        controls.steer = min(max(2 * veer - 0.35 * place.offset + 6 * bend, -1), 1)
        error = speed - car.speed
        effort = min(max(effort + 0.02 * error, 0), 1)
        controls.throttle = min(max(effort + 0.3 * error, 0), 1)
        controls.brake = min(max(-0.4 * error - 0.2, 0), 1)
        sim.tick(5)
        if watch:
            watch(car, place)
    car.remove()
    return place.distance
