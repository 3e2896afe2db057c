"""The solver's numerical tolerances, each with its reason. None of them describes a vehicle."""

import math

TINY = 1e-12
"""Keeps a divisor from zero without changing any that matters."""

# Rigid bodies

MAX_TURN = 0.5
"""rad in a substep, up to which the second-order series for a rotation holds."""

SKEWING_TURN = 0.01
"""rad in a substep. That series skews a faster body's axes, which then misplace the ground."""

MAX_PHASE_PER_TICK = 1.2
"""rad of a spring's swing. A host that moves the body once a tick is stable up to 1.7."""

MAX_REACTION_INERTIA = 0.25
"""Of the body's least inertia. Wheels whose spin pushed against more would make it unstable."""

# Contact constraints and hitches

MAX_ITERATIONS = 64
"""A few are usual. A light tractor between a wall and heavy trailers needs them all."""

SPEED_TOLERANCE = 2e-5
"""m/s. A sweep that changes no contact's speed by more is the last."""

LINEAR_SLOP = 0.002
"""m of penetration that is left alone, so that a resting contact stays one."""

RECOVERY_RATE = 20.0
"""1/s at which a constraint's error is removed (Baumgarte stabilization)."""

MAX_RECOVERY_SPEED = 0.3
"""m/s. Faster would throw a body out of what it has sunk into."""

PUSH_FRACTION = 0.25
"""Of a hull's penetration or a hitch's gap, that the position pass removes in a substep."""

MAX_PUSH_SPEED = 2.0
"""m/s and rad/s of that pass, so that a body that starts inside another is seen to slide out."""

HITCH_SLOP = 1e-4
"""m and rad by which a hitch may be open before the position pass runs."""

RESTING_SPEED = 0.5
"""m/s of approach, under which a contact is no impact: it does not bounce, and is warm started."""

MAX_WARM_START = 2.0
"""m/s that a remembered impulse may give. Those on a crushed hull would grow without bound."""

# The hull

HULL_SLOP = 2e-4
"""m of penetration that is left alone. It is less than the rounding of a toy's hull."""

CONTACT_MARGIN = 0.002
"""m. A smaller gap is a contact whatever the motion, so that a body at rest keeps its contacts."""

RESTING_GAP = 0.005
"""m. Bullet may hold a prop this far off what it lies on."""

CONTACT_LOOKAHEAD = 2.0
"""Substeps of motion that contacts are found for. A blow at one end can speed up the other."""

CLEAR_MARGIN = 0.002
"""Of the hull's size. Room around its path for each tick ahead, for what forces will add to it."""

ADVANCEMENTS = 4
"""Steps that follow two features to where they meet. Each about squares the error."""

SAME_CONTACT = 0.005
"""Of the hull's size. Contacts that are nearer to each other are one."""

TANGLED_DEPTH = 0.04
"""Of the smaller hull's size. Two that are put deeper into each other are not pushed apart."""

SEAM_WIDTH = 0.001
"""m. Triangles that come this close are one surface, however their corners were rounded."""

SEAM_ANGLE = 0.002
"""rad by which a contact's normal may lean over the surface beside it."""

# The cast. Lengths in radii are fractions of the tire's radius, so any size of wheel behaves alike.

MAX_STEP_LENGTH = 0.4
"""Radii. A bump between two steps would lift the hub by at most 0.4² / 8 = 2% of the radius."""

GENTLE_STEP_LENGTH = 0.8
"""Radii, on large triangles that lie nearly in a plane. It cuts a 5° crease by under 2% too."""

MAX_CAST_STEPS = 32.0
"""Per tick. It bounds the cost of a tiny wheel at great speed, which then takes longer steps."""

LONG_STEP = 2.0 * MAX_STEP_LENGTH
"""Radii. A longer step is bridged by one plane, since the triangles at its ends leave a hole."""

SHORT_PATH = 0.02
"""Radii. Over a shorter path, the change in height is too noisy to give a slope."""

CAST_MARGIN = 0.03
"""Radii. Ground this close is reported too, since the tick's motion is only a prediction."""

EXPECTED_DROP = 0.015
"""Radii under the last contact's plane that are searched first. It is within `CAST_MARGIN`."""

STEP_UP_HEIGHT = 0.1
"""Radii. A tire rolls onto anything lower, even from the side, as a real sidewall would flex."""

MIN_RIDE_COSINE = 0.25
"""Between a contact's normal and the strut: 75°. The spring cannot yield to steeper ground."""

MIN_HIT_COSINE = 1e-6
"""The same cosine for any hit at all. The hit's distance is divided by it."""

SMOOTH_COSINE = math.cos(math.radians(5.0))
"""Normals closer than this belong to one smooth surface, such as the sides of a meshed curve."""

SMOOTH_SINE = math.sqrt(1.0 - SMOOTH_COSINE * SMOOTH_COSINE)
"""The same angle, between the hub's path and the surface. A steeper path has crossed a step."""

FLAT_SIDEWALL_SINE = 0.05
"""A sidewall within this of parallel to a wall lies flat on it, so the contact leaves the rim."""

HEIGHT_TOLERANCE = 1e-4
"""Radii. Heights this close differ only by the rounding of single-precision vertices."""

EDGE_BIAS = 10.0 * HEIGHT_TOLERANCE
"""Radii by which an edge must beat a face, or a wheel would feel the seams between flush tiles."""

TINY_LENGTH = 1e-9
"""m. Lengths this close differ only by double-precision rounding."""

SAME_PLANE_COSINE = 1.0 - 1e-9
"""Normals this close differ only by rounding, so two steps can share one plane."""

FACE_OVERLAP = 5e-5
"""m. Faces reach this far past their edges, so that rounding opens no crack between them."""

SLIVER_AREA = 1e-14
"""m². The normal of a smaller triangle is only rounding error."""

PARALLEL_AXES = 1e-6
"""The length of a cross product under which two edges are parallel, and give no separating axis."""

EDGE_BISECTIONS = 16
"""They find the contact along an edge to about 10 µm on a car's tire."""

CAMBER_ITERATIONS = 3
"""Newton steps for a cambered tire on an edge. An upright tire needs one."""

SWEEP_ITERATIONS = 8
"""Of conservative advancement. Each about squares the remaining error."""

SWEEP_TOLERANCE = 1e-3
"""Radii. A sweep that comes this close has hit, since advancement never quite arrives."""

SAME_WALL = 0.3
"""Of `CAST_MARGIN`. A contact that stands out less from another's plane is a seam of that wall."""

PLANE_CACHE_DISTANCE = 0.02
"""Radii that a wheel may stray from its cached path. It is within `CAST_MARGIN`."""

PLANE_CACHE_ANGLE = 0.02
"""rad that a wheel may turn on a cached plane, which moves its rim by as many radii."""

PLANE_CACHE_TICKS = 8
"""The most ticks that a cached plane serves, so that a slow wheel still finds fine detail."""

MIN_SPAN_DEPTH = 3e-3
"""Radii. Ground that rises less above a belt's line is flat, and the road wheels carry it."""

SPAN_CONTACT_SPACING = 0.25
"""Radii. Nearer contacts on a belt are merged, so that one bump does not take every slot."""

MIN_SPAN_COSINE = -0.5
"""Between a belt contact's normal and up. Ground higher on the belt's end meets the hull first."""

STILL_SPEED = 1e-3
"""m/s and rad/s. A slower body is only jittering, and wakes no vehicle."""

STILL_SHIFT = 1e-5
"""m in a tick. A body whose position was corrected by less wakes no vehicle either."""

# The wheel's contact and suspension

SAME_NORMAL = 0.999
"""The cosine above which two hits are one contact. A wheel at rest would rock between them."""

MIN_CONTACT_COSINE = 0.2
"""Between the normal and the strut. It bounds the load as a contact nears hub height."""

MAX_CROWN = 0.999
"""Of the radius. It leaves a ball-shaped tire some rolling radius when it lies on its side."""

CONTACT_SLOP = 0.004
"""Of the radius. A loaded tire follows ground this far past its reach, and so does not chatter."""

RIGID_SQUASH = 0.1
"""Of the radius. A tire that gives less still lets the bump stop be squeezed this much further, so
that a hard landing meets friction and a finite force before the rim's contact constraint."""

MIN_SHARING_DEPTH = 0.02
"""Of the radius. Two contacts this near in height share the load even on a rigid tire, which would
otherwise chatter between them."""

SHARING_LOOKAHEAD = 0.01
"""s. The load moves early to the contact that is closing, which damps a wheel's rocking in a V."""

FLATTENING_RATE = 50.0
"""1/s at which a tilted tread settles. It smooths the steps in tilt between a mesh's triangles."""

MAX_HUB_INERTIA = 0.5
"""Of the mass that a wheel may count on. Heavier hubs would leave the body no inertia at all."""

MAX_TIRE_RATE = 0.5
"""Of a damper's greatest rate, for the tire's damper, and for its spring over one substep."""

MIN_COMPRESSION = 1e-6
"""Of the travel. It keeps the spring's secant rate defined at full droop."""

MAX_DAMPER_IMPULSE = 0.9
"""Of the momentum of the mass that a wheel may count on, per substep. More would overshoot."""

MAX_BAR_DAMPING = 0.25
"""Of that damper's rate, for an anti-roll bar, whose damping acts at both its ends."""

MAX_ROLL_CENTER_LEVER = 0.5
"""Roll center height over track. Above it, load and side force feed each other."""

LIFT_RELAXATION = 0.3
"""Per substep. Load and friction depend on each other, and under-relaxing settles their loop."""

MAX_FRICTION_RATIO = 3.0
"""Friction per load in that loop. Grip from extra downforce has no load to be divided by."""

MAX_PULL_DOWN = 0.6
"""Of the load's push up the strut. If friction pulled down by nearly all, the strut would jam."""

STEER_RELAXATION = 0.25
"""Per substep. Side force and compliance steer depend on each other in the same way."""

MIN_LEVER = 1e-7
"""m. A moment under the load times this is the rounding of forces that pass through the axis."""

MAX_STEER_DEFLECTION = 10.0
"""Degrees of compliance and roll steer, up to which a second-order series turns the patch."""

# The tire

RIGID_CARCASS = 1e18
"""N/m, for a tire with no relaxation length. The next two then set its rate."""

CARCASS_IMPULSE = 0.75
"""Of the momentum of the mass that a wheel may count on. At 1 a substep would stop that mass."""

CARCASS_SPRING = 0.2
"""The spring's part of the carcass's rate, which damps a body on its tires at half of critical."""

CARCASS_DAMPER = 0.15
"""Of the rolling tread's rate, at most. It damps stick-slip, and shortens relaxation by 1%."""

SLOPE_TOLERANCE = 5e-4
"""Roughly the relative error in force from not reading the tire's curves again."""

MIN_SLIDING_SPEED = 1e-9
"""m/s. It keeps the slope of the tire's curve defined at rest."""

SAMPLE_TOLERANCE = 0.01
"""The relative change of load or slip at which a `.tir` file is evaluated again within a tick."""

SAMPLE_FLOOR = 0.05
"""Of slip or lean. Changes are measured against at least this, since a tire is linear below it."""

MIN_FILE_LOAD = 1e-6
"""Of a `.tir` file's nominal load. Its formulas divide by the load."""

PEAK_BISECTIONS = 16
"""They find the slip of peak grip to 2e-5."""

# Soil

SINKAGE_BISECTIONS = 16
"""They find a tire's static sinkage to 2e-5 of its radius."""

SOIL_INERTIA = 0.5
"""Of the mass that a strut may count on. A lighter floor would chatter against the dampers."""

SOIL_DRAG_IMPULSE = 0.25
"""Of the momentum of the mass that a wheel may count on: what `CARCASS_IMPULSE` leaves."""

# The drivetrain

DRIVETRAIN_ITERATIONS = 16
"""One is usual. More are needed only while a brake or a lock changes state."""

SPIN_TOLERANCE = 1e-3
"""rad/s. An iteration that changes no shaft by more is the last."""

CLUTCH_SLIP = 0.001
"""Of max_rpm. A clutch whose sides differ by less is not slipping."""

MIN_TURNING_RATE = 0.1
"""rad/s. It keeps the torque that a steering drive makes of a given power finite at rest."""

MAX_SPIN = 1e4
"""rad/s. No real wheel survives it, and an unloaded motor must stop somewhere."""

ABS_ACTIVE = 1e-3
"""Of the brake's torque. ABS that releases less is only rounding, and does not count as active."""

SAME_GRIP = 0.02
"""Coefficients of friction that differ by less are not split grip."""

# Standing still

HOLD_SPEED = 0.01
"""m/s of rolling or sliding, under which the wheels count as holding the body."""

BREAK_SPEED = 0.08
"""m/s over which they have let go. The gap from `HOLD_SPEED` lets the body rock on its springs."""

REST_SPEED = 0.002
"""m/s and rad/s, under which a body is at rest."""

IDLE_TOLERANCE = 1.005
"""Of idle_rpm, under which an engine has come back to idle."""

TIME_TO_SLEEP = 1.0
"""s at rest. A body that swings on its springs passes through rest in less."""
