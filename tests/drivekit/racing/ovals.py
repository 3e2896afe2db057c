"""Small flat circuits, and what races on them need."""

import math

import numpy as np

from drivekit import Circuit, Opponent
from physics import Vehicle
from tests.scenes import flat_world

HARD = 2.0  # m/s of approach; parking bumps are softer


def ring(radius=30.0, width=12.0):
    """Counterclockwise about the origin, from its east."""
    angles = np.linspace(0, math.tau, round(2 * radius), endpoint=False)
    return Circuit(radius * np.c_[np.cos(angles), np.sin(angles), 0 * angles], width)


def stadium(straight=200.0, radius=30.0, width=12.0):
    """North along x = 0 from the origin, and then to the left."""
    angles = np.linspace(0, math.pi, round(radius), endpoint=False)
    half = np.concatenate(
        [1j * np.arange(0, straight, 3.0), 1j * straight + radius * (np.exp(1j * angles) - 1)]
    )
    loop = np.concatenate([half, -2 * radius + 1j * straight - half])
    return Circuit(np.c_[loop.real, loop.imag, 0 * loop.real], width)


def place(sim, circuit, distance, offset=0.0, speed=0.0, preset="sedan", turn=0.0):
    position, heading = circuit.place(distance, offset)
    car = Vehicle.spawn(sim, preset, position, heading + turn, speed)
    car.controls.handbrake = float(not speed)
    return car


def racing(circuit, distance=0.0, skill=0.7, sim=None, **options):
    """An opponent that drives as the simulation ticks."""
    sim = sim or flat_world()
    opponent = Opponent(place(sim, circuit, distance, **options), circuit, skill)
    sim.before_tick.add(opponent.step)
    return opponent


def hits_of(*vehicles):
    """A list that fills with the hard contacts of these vehicles."""
    hits = []
    for vehicle in vehicles:
        vehicle.on_collision.add(lambda hit: hit.speed > HARD and hits.append(hit))
    return hits


def where(circuit, vehicle):
    x, y, _ = vehicle.body.get_pos()
    return circuit.line.locate(x, y, circuit.line.nearest(x, y))


def carry(race, entrant, distances, offset=0.0):
    """Moves a vehicle along the circuit by hand, one distance a tick."""
    for distance in distances:
        position, heading = race.circuit.place(float(distance), offset)
        entrant.vehicle.body.set_pos_hpr((position.x, position.y, 0.6), (heading, 0, 0))
        entrant.vehicle.body.node().linear_velocity = (0, 0, 0)
        race.simulation.tick()
