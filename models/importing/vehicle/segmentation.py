"""Segments a model into wheels and body, and leaves out collision proxies and scenery."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.importing.gltf.scene import Scene
from models.importing.limits import check_limit
from models.importing.vehicle.components import Components, Samples, SceneMesh
from models.importing.vehicle.cylinders import Cylinder
from models.importing.vehicle.hidden_parts import find_scenery, find_unmarked_proxies, visible_parts
from models.importing.vehicle.wheel_layout import WheelLayout
from models.importing.vehicle.wheel_parts import Wheel, assemble_wheels
from models.importing.vehicle.wheel_search import find_wheels
from models.mesh import Flags
from physics.powertrain.records import MAX_WHEELS

_AREA_SAMPLES = 30_000  # points spread over the body; a tail lamp gets about a hundred


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A model's wheels and body, in its file's axes and units."""

    components: Components
    layout: WheelLayout
    wheels: list[Wheel]
    body: Flags  # for each triangle; proxies and scenery are in neither the body nor a wheel
    other_cylinders: list[Cylinder]  # spare wheels, steering wheels, lamps
    is_proxy: Flags  # for each part: whether its shape alone shows it to be a collision proxy
    wheel_doubt: str  # why the wheels may be wrong, or nothing

    @property
    def mesh(self) -> SceneMesh:
        return self.components.mesh

    @cached_property
    def body_samples(self) -> Samples:
        return self.mesh.sample(self.body, _AREA_SAMPLES)


def segment_vehicle(scene: Scene, names: Sequence[str] = ()) -> Segmentation:
    """Segments a model. If there are `names`, the parts so named are the wheels."""
    mesh = SceneMesh(visible_parts(scene.parts))
    components, layout, others, doubt = find_wheels(mesh, names)
    check_limit(len(layout.wheels), MAX_WHEELS, "wheels")
    if layout.wheels[0].components:
        wheels, body = assemble_wheels(layout.wheels, components)
    else:
        wheels, body = [Wheel(tire) for tire in layout.wheels], np.ones(len(mesh.triangles), bool)
    layout = replace(layout, wheels=[wheel.cylinder for wheel in wheels])
    body &= ~find_scenery(components, layout)[components.of_triangle]
    is_proxy = find_unmarked_proxies(mesh, body, layout)
    body &= ~is_proxy[mesh.part_of_triangle]
    return Segmentation(components, layout, wheels, body, others, is_proxy, doubt)
