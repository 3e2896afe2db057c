"""The sentences that tell a user what an import chose, and what is doubtful."""

from itertools import pairwise

from models.importing.vehicle.forward_axis import Forward
from models.importing.vehicle.frame import axis_name
from models.importing.vehicle.measurements import Measurements
from models.importing.vehicle.rig import Rig
from models.importing.vehicle.scale import Scale

DOUBT_PREFIX = "Doubtful: "

_MAX_LISTED = 5  # parts in a sentence


def findings(rig: Rig, forward: Forward, scale: Scale, measured: Measurements) -> list[str]:
    segments = rig.segments
    radii = dict.fromkeys(f"{axle.radius:.3f}" for axle in measured.axles)
    layout = f"on {len(measured.axles)} axles"
    if measured.is_single_track:
        layout = "in line, so it is a motorcycle"
    elif rig.tracks:
        layout = "in two tracks"
    notes = [
        f"Forward is {axis_name(forward.direction)}, because {forward.reason}.",
        scale.reason,
        f"It has {measured.wheel_count} wheels {layout}: "
        f"radius {' and '.join(radii)} m, wheelbase {measured.wheelbase:.3f} m.",
    ]
    if measured.is_kart:
        notes.append("It has the proportions of a kart.")
    if rig.turret:
        notes.append("It has a turret.")
    if measured.missing_wheels:
        notes.append("A wheel with no partner on the other side is given a plain one.")
    if any(abs(one.y - other.y) < one.radius / 2 for one, other in pairwise(measured.axles)):
        notes.append("More than two wheels are abreast. If these are several vehicles, export one.")
    if (up := axis_name(segments.layout.up)) != "+Y":
        notes.append(f"Up is {up}, which is the way that it stands on its wheels.")
    pairs = zip(segments.mesh.parts, segments.is_proxy, strict=True)
    if names := list(dict.fromkeys(repr(part.node.name) for part, is_proxy in pairs if is_proxy)):
        more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
        notes.append(f"Left out as collision shapes: {', '.join(names[:_MAX_LISTED])}{more}.")
        notes.append("If one of them is the body, put 'paint' in its name.")
    return notes


def doubts(rig: Rig, forward: Forward, scale: Scale) -> list[str]:
    """Each names the option of `import` that settles it."""
    reasons = []
    if wheel_doubt := rig.segments.wheel_doubt:
        reasons.append(f"{wheel_doubt}. If the wheels are wrong, name them with --wheel NAME")
    if forward.is_doubtful:
        option = f"--forward {axis_name(-forward.direction)}"
        reasons.append(f"the front is not clear. If it drives backward, pass {option}")
    if scale.doubt:
        reasons.append(f"{scale.doubt}. If you know its length, pass --length M")
    return [f"{DOUBT_PREFIX}{reason}." for reason in (*reasons, *rig.doubts)]
