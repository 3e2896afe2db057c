"""`Machine`: the parts that a vehicle adds to a group of wheels."""

from physics.body.hitch import Coupler, Hitch
from physics.control.arcade import Arcade
from physics.control.commands import Brakes, DriverControls, Steering, Turret
from physics.control.cruise import Cruise
from physics.control.rider import Rider
from physics.control.stability import Stability
from physics.core.records import Part
from physics.powertrain.records import Powertrain
from physics.tracks.records import Tracks


class Machine(Powertrain):
    """A vehicle's parts. A preset has a table for each."""

    controls = Part(DriverControls, "What the driver does.")
    steering = Part(Steering, "Ackermann steering.")
    brakes = Part(Brakes, "Brakes, shared out by axle.")
    esc = Part(Stability, "Stability control.")
    cruise = Part(Cruise, "Cruise control.")
    arcade = Part(Arcade, "Arcade aids.")
    turret = Part(Turret, "A turret.")
    hitch = Part(Hitch, "For towing.")
    coupler = Part(Coupler, "For being towed.")
    tracks = Part(Tracks, "Tracks.")
    rider = Part(Rider, "A motorcycle's rider.")
