"""Changes to a whole train: adding it to a simulation, hitching it, and giving it a state."""

from contextlib import ExitStack
from itertools import pairwise

from physics.core.vectors import Vec3
from physics.vehicle import state as saved
from physics.vehicle.assembly import VehicleAssembly
from physics.vehicle.joints import carrying, joined_bodies
from physics.vehicle.standing import restart_joined, stand_train


def add_train(train: list[VehicleAssembly], position: Vec3, heading: float, speed: float) -> None:
    """Adds new units, hitched in this order, and stands them on the ground."""
    runtime = train[0].runtime
    with ExitStack() as undo:  # ground that cannot be read must not leave half a rig behind
        for unit in train:
            unit.awaits_placing = True
            runtime.world.attach(unit.node)
            undo.callback(unit.destroy)
            runtime.add(unit)
        for tractor, trailer in pairwise(train):
            tractor.couple(trailer)
        stand_train(runtime, train[0], position, heading, speed)
        undo.pop_all()


def hitch(tractor: VehicleAssembly, trailer: VehicleAssembly) -> None:
    """Moves a trailer, with all that it tows or is joined to, onto the hitch."""
    offset, towed = tractor.hitch_point - trailer.coupler_point, trailer.train
    staying = [unit.node for unit in tractor.train]
    with carrying(joined_bodies(tractor.runtime.world, [unit.node for unit in towed], staying)):
        for unit in towed:
            origin, frame = unit.pose
            unit.move(origin + offset, frame)
    tractor.couple(trailer)


def set_train_state(lead: VehicleAssembly, state: saved.VehicleState) -> None:
    joined = joined_bodies(lead.runtime.world, [unit.node for unit in lead.train])
    with carrying(joined):
        saved.apply(lead.train, state)
    restart_joined(lead.runtime, joined)
