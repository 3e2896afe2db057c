"""`Gizmos`: which layers show, on which wheels, and their place in the scene."""

import sys
from collections.abc import Iterable

import numpy as np
from panda3d.core import NodePath

from physics.controller import WheelController
from physics.scene.arrays import Indices
from physics.scene.canvas import overlay
from physics.scene.gizmos.collision import CollisionShapes
from physics.scene.gizmos.layers import PAINTERS
from physics.scene.gizmos.legend import LAYERS
from physics.scene.gizmos.poses import DrawnWheels, Keyframe, blend
from physics.scene.gizmos.sketch import Sketch
from physics.scene.tires import Tires
from physics.simulation import Simulation
from presets.errors import InputError, nearest

LAYER_NAMES = tuple(layer.name for layer in LAYERS)
DEFAULT_LAYERS = frozenset(layer.name for layer in LAYERS if layer.is_default)
DRAW_ORDER = 100  # in the fixed bin, over anything translucent


class Gizmos:
    """Draws a simulation's gizmos under `parent`, which must not move, at each `advance`.

    While `visible` they show on every wheel, and otherwise on those with `show_gizmos` set.
    A simulation has one set of gizmos: a new one takes the place of the last.
    """

    def __init__(
        self,
        simulation: Simulation,
        parent: NodePath,
        layers: Iterable[str] = DEFAULT_LAYERS,
        visible: bool = True,
    ) -> None:
        self.layers, self.visible = frozenset(_as_names(layers)), visible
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
        self._picked = {w for group in simulation.groups for w in group.wheels if w.show_gizmos}
        self._keyframe: Keyframe | None = None
        self._keyframe_tick = 0
        simulation.on_keyframe.add(self._remember)
        simulation.on_frame.add(self._draw)

    @classmethod
    def of(cls, simulation: Simulation) -> "Gizmos | None":
        owners = (getattr(listener, "__self__", None) for listener in simulation.on_frame.listeners)
        return next((owner for owner in owners if isinstance(owner, cls)), None)

    @property
    def layers(self) -> frozenset[str]:
        """The names of the layers that show."""
        return self._layers

    @layers.setter
    def layers(self, names: Iterable[str]) -> None:
        chosen = frozenset(_as_names(names))
        for name in chosen.difference(LAYER_NAMES):
            raise InputError(f"There is no gizmo layer '{name}'. {nearest(name, LAYER_NAMES)}")
        self._layers = chosen

    def toggle_layer(self, name: str) -> None:
        self.layers ^= {name}

    def destroy(self) -> None:
        self._simulation.on_keyframe.remove(self._remember)
        self._simulation.on_frame.remove(self._draw)
        self.root.remove_node()

    def _remember(self) -> None:
        if self.visible or self._picked:
            self._keyframe = Keyframe.of(self._simulation)
            self._keyframe_tick = self._simulation.tick_count

    def _shown_rows(self) -> Indices:
        if self.visible:
            return np.flatnonzero(self._tires.is_wheel)
        simulation = self._simulation
        self._picked = {
            wheel
            for wheel in self._picked
            if wheel.show_gizmos and wheel.group and wheel.group.simulation is simulation
        }
        return np.array(sorted(wheel.row for wheel in self._picked if wheel.row >= 0), np.intp)

    def _draw(self, share: float) -> None:
        if not (self.visible or self._picked):
            self.root.hide()
            return
        self.root.show()
        simulation, tires = self._simulation, self._tires
        tires.read()
        is_fresh = simulation.tick_count == self._keyframe_tick + 1
        pose = blend(simulation, tires, self._keyframe if is_fresh else None, share)
        wheels = DrawnWheels(simulation, tires, pose, self._shown_rows())
        for name, paint in PAINTERS.items():
            if name in self._layers and len(wheels.shown):
                paint(self._sketch, wheels)
        self._sketch.finish()
        if self.visible and "collision" in self._layers:
            self._shapes.update(pose, share if is_fresh else 1.0)
            self._shapes.root.show()
        else:
            self._shapes.root.hide()


def _as_names(names: Iterable[str]) -> Iterable[str]:
    return (names,) if isinstance(names, str) else names


def pick(simulation: Simulation, wheel: WheelController) -> None:
    """Shows one wheel's gizmos. With no `Gizmos` yet, they go into ShowBase's scene."""
    gizmos = Gizmos.of(simulation)
    # A game without ShowBase has not imported it, and importing it starts a task manager.
    base = getattr(sys.modules.get("direct.showbase.ShowBaseGlobal"), "base", None)
    if gizmos is None and base:
        gizmos = Gizmos(simulation, base.render, visible=False)
    if gizmos:
        gizmos._picked.add(wheel)
