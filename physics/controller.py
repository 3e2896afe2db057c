"""`WheelController`: one wheel, as users hold it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from physics.core.fields import checked_flag
from physics.core.records import READING, SETTING
from physics.core.vectors import ZERO, Vec3, cross, dot, normalized
from physics.setup.wheels import rest_length, strut_direction
from physics.wheel.contact import MIN_COSINE
from physics.wheel.record import SLIP_THRESHOLD, WheelRecord
from physics.wheel.state import Contact

if TYPE_CHECKING:
    from panda3d.bullet import BulletBodyNode
    from panda3d.core import NodePath

    from physics.ground.surfaces import Surface
    from physics.group import WheelControllerGroup
    from physics.scene.containers import WheelVisual

PAST_PEAK = 1.001  # a tire that holds a slope at its very limit does not flicker into a skid


class WheelHit(NamedTuple):
    """A place where the ground carries a wheel."""

    point: Vec3
    normal: Vec3
    load: float
    body: BulletBodyNode
    surface: str | None  # None on untagged ground
    surface_settings: Surface


class Pair(NamedTuple):
    longitudinal: float
    lateral: float


class WheelController(WheelRecord):
    """A wheel with its suspension and tire. Any setting can be given by name.

    Only `position` is required. The rest follows from the chassis's mass and its wheel count.
    """

    _group: WheelControllerGroup | None = None
    _visual: WheelVisual | None = None
    _shows_gizmos = False

    def __init__(self, position: Any, **settings: Any) -> None:
        super().__init__(position=position, **settings)
        self.raw.spring.length = self.spring.max_length

    def __repr__(self) -> str:
        x, y, z = WheelRecord.position.load(self)
        return f"<WheelController at ({x:.3g}, {y:.3g}, {z:.3g})>"

    @property
    def group(self) -> WheelControllerGroup | None:
        return self._group

    @property
    def show_gizmos(self) -> bool:
        """Whether this wheel's gizmos are drawn, even while the others' are not."""
        return self._shows_gizmos

    @show_gizmos.setter
    def show_gizmos(self, is_shown: bool) -> None:
        self._shows_gizmos = checked_flag("show_gizmos", is_shown)
        self.ask_for_gizmos()

    @property
    def hits(self) -> tuple[WheelHit, ...]:
        """No contact, one, or two. The one that carries most is first."""
        if not self.is_grounded:
            return ()
        contacts = (self.contact, self.second_contact)
        hits = filter(None, map(self._hit, contacts if self.second_contact.share else contacts[:1]))
        return tuple(sorted(hits, key=lambda hit: -hit.load))

    @property
    def wheel_hit(self) -> WheelHit | None:
        """The contact that carries most, or None in the air."""
        return next(iter(self.hits), None)

    def _hit(self, contact: Contact) -> WheelHit | None:
        assert self._group and self._group.simulation
        ground = self._group.simulation.ground_of(contact.body)
        slant = self.patch.cosine / max(dot(contact.normal, self.up), MIN_COSINE)
        load = self.load * contact.share * slant
        return WheelHit(contact.point, contact.normal, load, *ground) if ground else None

    @property
    def suspension_force(self) -> Vec3:
        """The load, as a world vector."""
        return self.patch.normal * self.load

    @property
    def force_point(self) -> Vec3:
        """Where friction acts on the body."""
        return self.patch.point + self.patch.normal * self.force_app_point_distance

    @property
    def hit_rigidbody_force(self) -> Vec3:
        """The force on the body underneath."""
        if not self.is_grounded:
            return ZERO
        return (self.suspension_force + self.friction_force) * -self.other_body_force_scale

    @property
    def hit_rigidbody_force_position(self) -> Vec3:
        return self.patch.point

    @property
    def world_position(self) -> Vec3:
        """The top of the travel, in the world."""
        return self.wheel_world_position + self.up * self.spring.length

    @property
    def wheel_local_position(self) -> Vec3:
        """The hub, in the chassis frame."""
        return self.local_top - self.local_up * self.spring.length

    @property
    def wheel_forward(self) -> Vec3:
        return normalized(cross(self.up, self.wheel_right))

    @property
    def wheel_up(self) -> Vec3:
        return cross(self.wheel_right, self.wheel_forward)

    @property
    def tread_position(self) -> Vec3:
        """The bottom of the tire, in the world."""
        return self.wheel_world_position - self.wheel_up * self.wheel.radius

    @property
    def friction_slip(self) -> Pair:
        """The slip ratio, and the slip angle in degrees."""
        return Pair(self.slip_ratio, self.slip_angle)

    @property
    def normalized_slip(self) -> Pair:
        return Pair(self.normalized_longitudinal_slip, self.normalized_lateral_slip)

    @property
    def friction_speed(self) -> Pair:
        return Pair(self.longitudinal_speed, self.lateral_speed)

    @property
    def friction_force_magnitude(self) -> Pair:
        return Pair(self.longitudinal_force, self.lateral_force)

    @property
    def abs_friction_slip(self) -> Pair:
        return Pair(*map(abs, self.friction_slip))

    @property
    def abs_friction_speed(self) -> Pair:
        return Pair(*map(abs, self.friction_speed))

    @property
    def is_skidding_longitudinally(self) -> bool:
        return abs(self.normalized_longitudinal_slip) > SLIP_THRESHOLD * PAST_PEAK

    @property
    def is_skidding_laterally(self) -> bool:
        return abs(self.normalized_lateral_slip) > SLIP_THRESHOLD * PAST_PEAK

    @property
    def visual(self) -> WheelVisual:
        """The nodes to parent meshes under: `rotating`, `non_rotating` and `suspension`."""
        if self._visual is None:
            from physics.scene.containers import WheelVisual  # which is built on this module

            self._visual = WheelVisual(self)
        return self._visual

    @property
    def has_visual(self) -> bool:
        """Whether `visual` has been asked for, and so is posed."""
        return self._visual is not None

    def find_or_spawn_visual_containers(self, node: NodePath[Any] | None = None) -> WheelVisual:
        """Takes `Rotating`, `NonRotating` and `Suspension` from under `node`, or makes them."""
        self.visual.find_or_spawn(node)
        return self.visual

    def position_to_visual(self, mesh: NodePath[Any] | None = None) -> None:
        """Rests the hub where `mesh` is now, and parents the mesh under `Rotating`."""
        self.visual.fit(mesh, sets_size=False)

    def fit_to_visual(self, mesh: NodePath[Any] | None = None) -> None:
        """As `position_to_visual`, and takes the radius and the width from the mesh too."""
        self.visual.fit(mesh, sets_size=True)

    def place_hub(self, center: Any) -> None:
        """Sets `position` so that the hub rests at `center`, in the chassis frame."""
        hub = WheelRecord.position.checked(center)
        outward = Vec3(self.wheel.rim_offset * (-1.0 if hub.x < 0 else 1.0), 0.0, 0.0)
        for _ in range(3):  # moving the wheel changes its load, and so its resting length
            rise = rest_length(self) - (1 - self.spring.anchor) * self.spring.max_length
            self.position = hub - outward + strut_direction(self) * rise
            if self._group:
                self._group.refresh()

    def reset_to_defaults(self) -> None:
        """Gives spring, damper, stops, wheel mass, load rating and friction their defaults."""
        self.friction = type(self.friction)()
        for _, record, field in self.walk(SETTING):
            if field.derived and field is not WheelRecord.upper_layer_mask:
                setattr(record, field.name, None)
        if self._group:
            self._group.redesign()

    def ask_for_gizmos(self) -> None:
        """Hands a wheel with `show_gizmos` to the gizmos of the simulation that it is now in."""
        if self._shows_gizmos and self._group and self._group.simulation:
            from physics.scene.gizmos.gizmos import pick  # which is built on this module

            pick(self._group.simulation, self)

    def join(self, group: WheelControllerGroup | None) -> None:
        """Called by a group as it takes the wheel on, and with None as it lets it go."""
        self._group = group
        self._row.on_change = group.mark_changed if group else None
        self._row.refused = () if group and not group.is_removed else (READING,)
        self.raw.is_grounded = False
        if self._visual:
            self._visual.join(group)
        self.ask_for_gizmos()
