"""`WheelController`: one wheel, as users hold it."""

from __future__ import annotations

from typing import Any, NamedTuple

from panda3d.bullet import BulletBodyNode
from panda3d.core import LPoint3, NodePath

from physics.bullet.assembly import Assembly
from physics.core.errors import InputError
from physics.core.fields import checked_flag
from physics.core.roles import READING, SETTING
from physics.core.tolerances import MIN_CONTACT_COSINE
from physics.core.vectors import Vec3, dot
from physics.core.views import raw
from physics.ground.surfaces import Surface
from physics.model.tires import derive_size
from physics.model.wheels import hub_offset, rest_length, strut_direction
from physics.tire.records import FrictionPreset
from physics.visuals.containers import WheelVisual
from physics.wheel.fields import WheelFields
from physics.wheel.footprint import Contact
from physics.wheel.parts import Wheel
from physics.wheel.record import WheelRecord

KEPT_BY_RESET = (WheelFields.upper_layer_mask, Wheel.radius, Wheel.width)


class WheelHit(NamedTuple):
    """A place where the ground carries a wheel."""

    point: Vec3
    normal: Vec3
    load: float
    body: BulletBodyNode
    surface: str | None  # None on untagged ground
    surface_settings: Surface


class WheelController(WheelFields, stored_as=WheelRecord):
    """A wheel with its suspension and tire. Any setting can be given by name.

    Only `position` is required. The rest follows from the chassis's mass and its wheel count.
    """

    _assembly: Assembly | None = None
    _visual: WheelVisual | None = None
    _fitted: tuple[LPoint3, Vec3] | None = None  # a mesh's center, and the position that gave it
    _shows_gizmos = False

    def __init__(self, position: Any, **settings: Any) -> None:
        super().__init__(position=position, **settings)
        derive_size(record_of(self))
        raw(self.spring).length = self.spring.max_length

    def __repr__(self) -> str:
        x, y, z = record_of(self).position
        return f"<WheelController at ({x:.3g}, {y:.3g}, {z:.3g})>"

    @property
    def group(self) -> Any:
        """The `WheelControllerGroup` that it is registered with, or None."""
        return self._assembly and self._assembly.group

    @property
    def show_gizmos(self) -> bool:
        """Whether this wheel's gizmos are drawn, even while the others' are not."""
        return self._shows_gizmos

    @show_gizmos.setter
    def show_gizmos(self, is_shown: bool) -> None:
        self._shows_gizmos = checked_flag("show_gizmos", is_shown)
        self._ask_for_gizmos()

    @property
    def hits(self) -> tuple[WheelHit, ...]:
        """No contact, one, or two. The one that carries most is first."""
        if not self.is_grounded:
            return ()
        record = record_of(self)
        contacts = [record.contact]
        if record.second_contact.share:
            contacts.append(record.second_contact)
        return tuple(sorted(filter(None, map(self._hit, contacts)), key=lambda hit: -hit.load))

    @property
    def wheel_hit(self) -> WheelHit | None:
        """The contact that carries most, or None in the air."""
        return next(iter(self.hits), None)

    def _hit(self, contact: Contact) -> WheelHit | None:
        ground = self.group.simulation.runtime.ground_of(contact)
        slant = record_of(self).patch.cosine / max(dot(contact.normal, self.up), MIN_CONTACT_COSINE)
        load = self.load * contact.share * slant
        return WheelHit(contact.point, contact.normal, load, *ground) if ground else None

    @property
    def visual(self) -> WheelVisual:
        """The nodes to parent meshes under: `rotating`, `non_rotating` and `suspension`."""
        if self._visual is None:
            self._visual = WheelVisual(record_of(self))
            self._visual.join(self.group and self.group._body_visual)
        return self._visual

    def find_or_spawn_visual_containers(self, node: NodePath[Any] | None = None) -> WheelVisual:
        """Takes `Rotating`, `NonRotating` and `Suspension` from under `node`, or makes them."""
        self.visual.find_or_spawn(node)
        return self.visual

    def position_to_visual(self, mesh: NodePath[Any] | None = None) -> None:
        """Rests the hub where `mesh` is now, and parents the mesh under `Rotating`."""
        self._fit(mesh, sets_size=False)

    def fit_to_visual(self, mesh: NodePath[Any] | None = None) -> None:
        """As `position_to_visual`, and takes the radius and the width from the mesh too."""
        self._fit(mesh, sets_size=True)

    def _fit(self, mesh: NodePath[Any] | None, sets_size: bool) -> None:
        if not self.group:
            raise InputError("Register the wheel first: its resting place depends on its load.")
        mesh = self.visual.rotating if mesh is None else mesh
        center, size = self.visual.measure(mesh)
        if sets_size:
            self.wheel.update(radius=max(size.y, size.z) / 2, width=size.x)
        self._rest_at(center)
        for other in self.group.wheels:  # their loads have changed, and so has their sag
            if other._fitted and other._fitted[1] == other.position:  # unless the user moved it
                other._rest_at(other._fitted[0])
        self.visual.carry(mesh, center)

    def _rest_at(self, center: LPoint3) -> None:
        self.place_hub(tuple(center))
        self._fitted = center, self.position

    def place_hub(self, center: Any) -> None:
        """Sets `position` so that the hub rests at `center`, in the chassis frame."""
        hub, record = WheelFields.position.checked(center), record_of(self)
        outward = hub_offset(record, hub.x)
        for _ in range(3):  # moving the wheel changes its load, and so its resting length
            rise = rest_length(record) - (1 - self.spring.anchor) * self.spring.max_length
            self.position = hub - outward + strut_direction(record) * rise
            if self._assembly:
                self._assembly.refresh()

    def reset_to_defaults(self) -> None:
        """Gives spring, damper, stops, wheel mass, load rating and friction their defaults."""
        self.friction = FrictionPreset()
        for _, part, field in self.walk(SETTING):
            if field.derived and field not in KEPT_BY_RESET:
                setattr(part, field.name, None)
        if self._assembly:
            self._assembly.redesign()

    def _ask_for_gizmos(self) -> None:
        if self._shows_gizmos and self.group and self.group.simulation:
            self.group.simulation.visuals.show_gizmos_of(self)

    def _join(self, assembly: Assembly | None) -> None:
        """Called by a group as it takes the wheel on, and with None as it lets it go."""
        self._assembly = assembly
        self._storage.refused = () if assembly and not assembly.is_removed else (READING,)
        record_of(self).is_grounded = False
        if self._visual:
            self._visual.join(self.group and self.group._body_visual)
        self._ask_for_gizmos()


def record_of(wheel: WheelFields) -> WheelRecord:
    """The raw record behind a wheel, for the library's own use."""
    record: Any = raw(wheel)
    return record  # type: ignore[no-any-return]
