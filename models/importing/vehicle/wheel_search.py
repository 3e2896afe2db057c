"""Finds a model's wheels: by the user's names, or else by one method after another."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from models.importing.gltf.scene import Part
from models.importing.vehicle.components import Components, SceneMesh
from models.importing.vehicle.cylinders import (
    Cylinder,
    find_cylinders,
    fit_cylinders,
    merge_coaxial,
)
from models.importing.vehicle.fused_wheels import find_fused_cylinders
from models.importing.vehicle.track_blocks import find_implied_wheels
from models.importing.vehicle.wheel_layout import WheelLayout, find_layout
from models.mesh import Flags
from physics.core.errors import InputError, nearest
from physics.powertrain.records import MAX_WHEELS

_WHEEL_WORDS = {"wheel", "wheels", "tire", "tires", "tyre", "tyres"}
_NOT_WHEEL_WORDS = {"steering", "spare", "arch", "arches", "well", "wells", "house", "cover"}
_UPRIGHT = 0.99  # the cosine between two directions that are both up
_MAX_LISTED = 40  # parts in a message


class FoundWheels(NamedTuple):
    components: Components
    layout: WheelLayout
    others: list[Cylinder]  # spare wheels, steering wheels, lamps, a track's idlers
    doubt: str = ""  # why they may be wrong


def find_wheels(mesh: SceneMesh, names: Sequence[str]) -> FoundWheels:
    """If there are `names`, the parts so named are the wheels."""
    hinted = mesh.hinted(_WHEEL_WORDS) & ~mesh.hinted(_NOT_WHEEL_WORDS)
    if hinted.all():  # the vehicle's own name, such as "wheel loader"
        hinted[:] = False
    search = _given(mesh, _named_parts(mesh.parts, names)) if names else _candidates(mesh, hinted)
    if found := next(search, None):
        return found
    raise InputError(_no_wheels_message(mesh.parts, names))


def _candidates(mesh: SceneMesh, hinted: Flags) -> Iterator[FoundWheels]:
    """The result of each method that succeeds, the most reliable first."""
    for components in mesh.weldings():
        is_hinted, cylinders = _components_of(components, hinted), find_cylinders(components)
        if layout := find_layout(cylinders, components, is_hinted):
            others = [cylinder for cylinder in cylinders if cylinder not in layout.wheels]
            doubt = "it could also stand another way up" if layout.is_ambiguous else ""
            called = (is_hinted[list(wheel.components)].any() for wheel in layout.wheels)
            if any(is_hinted[list(other.components)].any() for other in others) and not any(called):
                doubt = "the parts that it stands on are not the ones that are called wheels"
            yield FoundWheels(components, layout, others, doubt)
    for doubt, method in (
        ("it has no round wheels, so two long parts are taken for tracks", find_implied_wheels),
        ("its wheels are joined to its body, and were cut out", find_fused_cylinders),
    ):
        for up, cylinders in method(components):
            layout = find_layout(cylinders, components, is_hinted)
            if layout and layout.up @ up > _UPRIGHT:
                yield FoundWheels(components, layout, [], doubt)
    for found in _given(mesh, hinted) if hinted.any() else ():
        yield found._replace(doubt="its wheels are known only by their names, not by their shape")
    if layout := find_layout(find_cylinders(components, with_spheres=True), components, is_hinted):
        yield FoundWheels(components, layout, [], "it has only spheres to stand on")


def _given(mesh: SceneMesh, parts: Flags) -> Iterator[FoundWheels]:
    """The layouts in which the chosen parts are the wheels, whatever their shape."""
    for components in mesh.weldings():
        chosen = _components_of(components, parts)
        cylinders = _bounding_cylinders(components, chosen)
        if layout := find_layout(cylinders, components, chosen, all_are_wheels=True):
            yield FoundWheels(components, layout, [])


def _components_of(components: Components, parts: Flags) -> Flags:
    chosen = np.zeros(components.count, bool)
    chosen[components.of_triangle[parts[components.mesh.part_of_triangle]]] = True
    return chosen


def _named_parts(parts: list[Part], names: Sequence[str]) -> Flags:
    labels = [
        {name.casefold() for name in (*(n.name for n in part.node.lineage()), part.material.name)}
        for part in parts
    ]
    is_named = np.zeros(len(parts), bool)
    for name in map(str.casefold, names):
        matches = [name in own or any(fnmatchcase(n, name) for n in own) for own in labels]
        if not any(matches):
            offer = nearest(name, set().union(*labels) - {""})
            raise InputError(f"no part is named {name!r}. {offer} Its parts are {_listed(parts)}")
        is_named |= matches
    return is_named


def _bounding_cylinders(components: Components, chosen: Flags) -> list[Cylinder]:
    named = np.flatnonzero(chosen)
    cylinders: list[Cylinder] = []
    for component in named[np.argsort(-components.sizes[named])]:
        centroid = components.centroids[component]
        if len(cylinders) > 2 * MAX_WHEELS or any(
            np.linalg.norm(centroid - cylinder.center)
            < np.hypot(cylinder.radius, cylinder.width / 2)
            for cylinder in cylinders
        ):
            continue
        cylinders += fit_cylinders(components, int(component), min_roundness=0.0)
    cylinders = merge_coaxial(cylinders)
    return [cylinder for cylinder in cylinders if cylinder.radius > 0.25 * cylinders[0].radius]


def _no_wheels_message(parts: list[Part], names: Sequence[str]) -> str:
    if names:
        return (
            f"the parts named {', '.join(map(repr, names))} are not wheels on two or more axles. "
            "Name every wheel, and nothing else"
        )
    return (
        f"no wheels were found on two or more axles. Its parts are {_listed(parts)}. Name the "
        "wheels with `import --wheel NAME`, once for each or with a pattern, as in "
        f"--wheel {parts[-1].node.name!r} or --wheel 'tire*'"
    )


def _listed(parts: list[Part]) -> str:
    labels = list(dict.fromkeys(part.node.name for part in parts))
    more = f" and {len(labels) - _MAX_LISTED} more" if len(labels) > _MAX_LISTED else ""
    return ", ".join(map(repr, labels[:_MAX_LISTED])) + more
