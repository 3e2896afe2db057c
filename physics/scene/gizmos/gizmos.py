"""`Gizmos`: which layers show, on which wheels, and their place in the scene."""

import sys
from collections.abc import Iterable

import numpy as np
from panda3d.core import NodePath

from physics.controller import WheelController
from physics.core.errors import InputError, check_kind, checked_names, nearest
from physics.core.fields import checked_flag
from physics.core.strict import Strict
from physics.core.tables import row_of
from physics.scene.canvas import overlay
from physics.scene.gizmos.collision import CollisionShapes
from physics.scene.gizmos.layers import PAINTERS
from physics.scene.gizmos.legend import LAYERS
from physics.scene.gizmos.poses import DrawnWheels, Poses
from physics.scene.gizmos.sketch import Sketch
from physics.scene.tires import Tires
from physics.simulation import Simulation
from physics.visuals.arrays import Indices

LAYER_NAMES = tuple(layer.name for layer in LAYERS)
DEFAULT_LAYERS = frozenset(layer.name for layer in LAYERS if layer.is_default)
DRAW_ORDER = 100  # in the fixed bin, over anything translucent


class Gizmos(Strict):
    """Draws a simulation's gizmos under `parent`, at each `advance`.

    While `visible` they show on every wheel, and otherwise on those with `show_gizmos` set.
    A simulation has one set of gizmos: a new one takes the place of the last.
    """

    root: NodePath

    def __init__(
        self,
        simulation: Simulation,
        parent: NodePath,
        layers: Iterable[str] = DEFAULT_LAYERS,
        visible: bool = True,
    ) -> None:
        check_kind("simulation", simulation, Simulation)
        check_kind("parent", parent, NodePath)
        self.layers, self.visible, self.focus = layers, visible, None
        if former := Gizmos.of(simulation):
            former.destroy()
        self.root = overlay(parent, "gizmos")
        self.root.set_fog_off()
        self.root.set_bin("fixed", DRAW_ORDER)
        self._shapes = CollisionShapes(simulation, self.root)
        self._shapes.root.hide()
        self._sketch = Sketch(self.root)
        self._sketch.path.set_depth_test(False)
        self._sketch.path.set_bin("fixed", DRAW_ORDER + 1)
        self._simulation, self._tires = simulation, Tires(simulation)
        self._poses = Poses(simulation)
        self._picked = {w: g for g in simulation.groups for w in g.wheels if w.show_gizmos}
        simulation.visuals.gizmos = self
        simulation.on_keyframe.keep(self._remember)
        simulation.on_frame.keep(self._draw)

    @staticmethod
    def of(simulation: Simulation) -> "Gizmos | None":
        check_kind("simulation", simulation, Simulation)
        gizmos: Gizmos | None = simulation.visuals.gizmos
        return gizmos

    @property
    def visible(self) -> bool:
        return self._is_visible

    @visible.setter
    def visible(self, is_visible: bool) -> None:
        self._is_visible = checked_flag("visible", is_visible)

    @property
    def focus(self) -> WheelController | None:
        """If set, the only wheel that `visible` draws, as for a close-up."""
        return self._focus

    @focus.setter
    def focus(self, wheel: WheelController | None) -> None:
        if wheel is not None:
            check_kind("focus", wheel, WheelController)
        self._focus = wheel

    @property
    def layers(self) -> frozenset[str]:
        """The names of the layers that show."""
        return self._layers

    @layers.setter
    def layers(self, names: Iterable[str]) -> None:
        chosen = frozenset(checked_names("layers", names))
        for name in chosen.difference(LAYER_NAMES):
            raise InputError(f"There is no gizmo layer '{name}'. {nearest(name, LAYER_NAMES)}")
        self._layers = chosen

    def toggle_layer(self, name: str) -> None:
        check_kind("A layer's name", name, str)
        self.layers ^= {name}

    def pick(self, wheel: WheelController) -> None:
        """Draws a wheel for as long as its `show_gizmos` is set."""
        check_kind("The argument of pick", wheel, WheelController)
        if wheel.group:
            self._picked[wheel] = wheel.group

    def destroy(self) -> None:
        if Gizmos.of(self._simulation) is self:
            self._simulation.visuals.gizmos = None
        self._simulation.on_keyframe.remove(self._remember)
        self._simulation.on_frame.remove(self._draw)
        self.root.remove_node()

    @property
    def _shows_shapes(self) -> bool:
        return self.visible and "collision" in self._layers

    def _follow_shown_groups(self) -> None:
        simulation = self._simulation
        self._picked = {
            wheel: group
            for wheel, group in self._picked.items()
            if wheel.show_gizmos and wheel.group is group and group.simulation is simulation
        }
        self._poses.follow(simulation.groups if self.visible else self._picked.values())

    def _remember(self) -> None:
        self._follow_shown_groups()
        if self.visible or self._picked:
            self._poses.keyframe()
        if self._shows_shapes:
            self._shapes.keyframe()

    def _shown_rows(self) -> Indices:
        wheels, focus = set(self._picked), self._focus
        if self.visible and not focus:
            return np.flatnonzero(self._tires.is_wheel)
        if self.visible and focus and focus.group and focus.group.simulation is self._simulation:
            wheels.add(focus)
        return np.array(sorted(row for row in map(row_of, wheels) if row >= 0), np.intp)

    def _draw(self, _share: float) -> None:
        self._follow_shown_groups()
        if not (self.visible or self._picked):
            self.root.hide()
            return
        self.root.show()
        self._tires.read()
        pose = self._poses.now(self._tires)
        wheels = DrawnWheels(self._simulation, self._tires, pose, self._shown_rows())
        for name, paint in PAINTERS.items():
            if name in self._layers and len(wheels.shown):
                paint(self._sketch, wheels)
        self._sketch.finish()
        if self._shows_shapes:
            self._shapes.update()
            self._shapes.root.show()
        else:
            self._shapes.root.hide()


def pick(simulation: Simulation, wheel: WheelController) -> None:
    """Shows one wheel's gizmos. With no `Gizmos` yet, they go into ShowBase's scene."""
    gizmos = Gizmos.of(simulation)
    # A game without ShowBase has not imported it, and importing it starts a task manager.
    base = getattr(sys.modules.get("direct.showbase.ShowBaseGlobal"), "base", None)
    if gizmos is None and base:
        gizmos = Gizmos(simulation, base.render, visible=False)
    if gizmos:
        gizmos.pick(wheel)
