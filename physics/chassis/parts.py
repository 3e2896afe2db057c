"""The settings and readings of what a vehicle adds to a group of wheels."""

from physics.core.fields import Array, Choice, Flag, Integer, Number, Vector
from physics.core.records import CONTROL, READING, SETTING, Part, Record
from physics.powertrain.parts import TORQUES, Clutch, Differential, Engine, Gearbox, Tracks

MAX_WHEELS = 64
MAX_AXLES = MAX_WHEELS // 2
PLACES = (-50.0, 50.0)  # m
NO_HITCH, BALL, FIFTH_WHEEL = range(3)
HITCH_KINDS = ("none", "ball", "fifth_wheel")


class Controls(Record):
    """What the driver does. Each keeps its value until it is set again."""

    throttle = Number(CONTROL, "", "Accelerator.", 0, (0, 1))
    brake = Number(CONTROL, "", "Brake pedal. It only brakes.", 0, (0, 1))
    handbrake = Number(CONTROL, "", "Parking brake.", 0, (0, 1))
    steer = Number(CONTROL, "", "Positive turns right.", 0, (-1, 1))
    clutch = Number(CONTROL, "", "Pedal: 1 disconnects the engine.", 0, (0, 1))
    gear = Integer(CONTROL, "A manual gearbox's lever: -1 is reverse, 0 neutral.", 1, (-1, 18))
    reverse = Flag(CONTROL, "Selects reverse.")
    neutral = Flag(CONTROL, "Selects neutral.")
    low_range = Flag(CONTROL, "Selects the low range.")
    lock_differentials = Flag(CONTROL, "Locks each differential that has a locker.")
    turret = Number(CONTROL, "", "Turns a turret, positive to the right.", 0, (-1, 1))


class Axle(Record):
    """A pair of wheels, or a single one on the center line."""

    y = Number(SETTING, "m", "Forward of the preset's origin.", 0, PLACES).structural()
    track = Number(
        SETTING, "m", "Between the wheels' centers. 0 is a single wheel.", 1.6, (0, 20)
    ).structural()
    steer = Number(SETTING, "", "Share of the steering. Negative for rear steer.", 0, (-1, 1))
    drive_share = Number(SETTING, "", "Of the engine's torque, relative to the others.", 0, (0, 1))
    brake_share = Number(SETTING, "", "Of the brakes' torque, relative to the others.", 1, (0, 1))
    handbrake = Flag(SETTING, "Whether the handbrake acts here.")
    solid = Flag(SETTING, "Whether the wheels tilt together on a beam.")
    differential = Part(Differential, "Between its wheels.")
    left = Integer()  # places in the group; the same for a single wheel
    right = Integer()
    next_driven = Integer(default=-1)
    size = Number(default=1)  # its wheels' radius over the driven wheels' mean
    torque_share = Number()
    lock_target = Number()  # rad/s, left less right
    lock_limit = Number()  # N·m·s
    lock_impulse = Number()
    center_limit = Number()  # the same, toward the next driven axle
    center_impulse = Number()


class Steering(Record):
    max_angle = Number(SETTING, "°", "At the middle of a fully steered axle.", 35, (0, 70))
    ackermann = Number(SETTING, "", "1 aims all wheels at one center; 0 is parallel.", 1, (0, 1))
    curvature = Number()  # 1/m of path per tangent of the angle
    applied = Number()  # the input that the wheels' angles were made for


class Brakes(Record):
    max_torque = Number(SETTING, "N·m", "Of all wheels together.", 6000, TORQUES, derived=True)
    handbrake_torque = Number(
        SETTING, "N·m", "Of all its wheels together.", 3000, TORQUES, derived=True
    )
    applied_pedal = Number()  # the inputs that the wheels' torques were made for
    applied_lever = Number()
    per_share = Number()  # N·m
    per_handbraked_axle = Number()


class Air(Record):
    """Drag and downforce, in still air at sea level."""

    drag_area = Number(SETTING, "m²", "Drag coefficient times frontal area.", 0, (0, 100))
    downforce_area = Number(SETTING, "m²", "The same for downforce. Negative lifts.", 0, (-20, 20))
    downforce_offset = Number(SETTING, "m", "Forward of the center of mass.", 0, (-10, 10))


class Hitch(Record):
    """Where a trailer hooks on."""

    kind = Choice(SETTING, "A fifth wheel passes roll; a ball does not.", HITCH_KINDS).structural()
    kind_index: int
    position = Vector(SETTING, "m", "From the preset's origin.", within=PLACES).structural()
    carried_mass = Number(
        SETTING, "kg", "What it bears at the design ride height.", 0, (0, 1e5)
    ).structural()
    max_angle = Number(SETTING, "°", "Where the trailer folds against a stop.", 100, (10, 170))
    force = Vector(READING, "N", "On the trailer, in the world.")
    angle = Number(READING, "°", "Positive when the tractor points right of the trailer.")
    local_position = Vector()
    roll_impulse = Number()


class Coupler(Record):
    """Where a trailer hooks onto its tractor."""

    kind = Choice(SETTING, "Must match the hitch.", HITCH_KINDS).structural()
    kind_index: int
    position = Vector(SETTING, "m", "From the preset's origin.", within=PLACES).structural()
    legs_y = Number(
        SETTING, "m", "Where the legs stand while it is unhitched.", 0, PLACES, True
    ).structural()
    legs_width = Number(SETTING, "m", "Across the legs.", 0.2, (0.02, 10)).structural()
    local_position = Vector()


class Rider(Record):
    """Balances a single-track vehicle and leans it into turns."""

    max_lean = Number(SETTING, "°", "Asked for at full steer.", 45, (1, 60))
    lean_rate = Number(SETTING, "°/s", "How fast the asked lean changes.", 60, (5, 300))
    max_wheelie = Number(SETTING, "°", "The throttle is shut by this pitch.", 35, (1, 360))
    max_stoppie = Number(
        SETTING, "°", "The brake is let off by this nose-down pitch.", 12, (1, 360)
    )
    response = Number(SETTING, "rad/s", "How briskly lean is corrected.", 4, (1, 8))
    max_torque = Number(
        SETTING, "N·m", "Of feet and weight, when slow or in the air.", 900, TORQUES, derived=True
    )
    lean = Number(READING, "°", "Positive to the right.")
    torque = Number(READING, "N·m", "From feet and weight.")
    has_fallen = Flag(READING, "Whether it has gone down.")
    target = Number()  # rad
    steer = Number()  # rad
    surge = Number()  # m/s², forward
    height = Number()  # of the center of mass
    wheelbase = Number()


class Turret(Record):
    rate = Number(SETTING, "°/s", "How fast it turns. 0 is no turret.", 0, (0, 360))
    angle = Number(READING, "°", "Positive to the right.")


class Machine(Record):
    """A vehicle's parts. A preset has a table for each."""

    is_fitted = Flag()  # false on a bare group
    has_engine = Flag()
    has_tracks = Flag()
    has_rider = Flag()
    has_locks = Flag()
    throttle = Number()  # what reaches the engine
    train_mass = Number(default=1)  # with all that it tows
    axle_count = Integer()
    first_driven = Integer(default=-1)
    driven_radius = Number()
    controls = Part(Controls, "What the driver does.")
    steering = Part(Steering, "Ackermann steering.")
    brakes = Part(Brakes, "Brakes, shared out by axle.")
    clutch = Part(Clutch, "The clutch.")
    center_differential = Part(Differential, "Between driven axles.")
    turret = Part(Turret, "A turret.")
    gearbox = Part(Gearbox, "The gearbox.")
    engine = Part(Engine, "The engine.")
    axles = Array(Axle, MAX_AXLES)
    hitch = Part(Hitch, "For towing.")
    coupler = Part(Coupler, "For being towed.")
    tracks = Part(Tracks, "Tracks.")
    rider = Part(Rider, "A motorcycle's rider.")
