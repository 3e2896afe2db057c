"""Whatever is done to a file, it loads or gets a clear error."""

import contextlib
import copy
import os
import random

import numpy as np
import pytest
from panda3d.bullet import BulletWorld

from drivekit.level.loader import load_level
from models.importing.preset_file import import_vehicle
from models.mesh import merge
from models.primitives import box, cylinder, sphere
from physics.core.errors import InputError
from tests.models.importing.files import (
    GRAY,
    car,
    draco_file,
    file_of,
    image_bytes,
    textured_square,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = int(os.environ.get("CONTACT_PATCH_FUZZ", "24"))
ODD_NUMBERS = [-1, 0, 1, 2, 3, 5, 255, 10**12, 1e-30, 1e25, 1e308, 0.5]
ODD_VALUES = [None, *ODD_NUMBERS, "", "x", "VEC4", [], {}, [0], True]


def rich_file():
    """A car with most of what the reader knows."""
    file = textured_square(
        image_bytes([[[255, 0, 0]]]), extensions={"KHR_texture_transform": {"scale": [1, 1]}}
    )
    file.document["nodes"][0] |= {
        "scale": [0.3, 0.3, 0.3],
        "translation": [0, 1, 0],
        "rotation": [0, 0, 0, 1],
    }
    used = {"index": 0}
    transmission = {"transmissionFactor": 1, "transmissionTexture": used}
    file.document["materials"][0]["extensions"] = {"KHR_materials_transmission": transmission}
    glossy = {"specularFactor": [1, 1, 1], "specularGlossinessTexture": used}
    metal = {"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}
    for name, mesh in car(cylinder(0.33, 0.2, GRAY, "x", 8)).items():
        file.node(mesh, metal if name == "body" else None, name=name, extras={"surface": "ice"})
    skinned = file.document["meshes"][0]["primitives"][0]
    skinned["attributes"] |= {
        "JOINTS_0": file.accessor(np.zeros((4, 4), np.uint8)),
        "WEIGHTS_0": file.accessor(np.full((4, 4), 0.25, np.float32)),
        "COLOR_0": 0,
        "NORMAL": 0,
    }
    skinned["targets"] = [{"POSITION": 0}]
    skin = file.add(
        "skins", joints=[0], inverseBindMatrices=file.accessor(np.eye(4, dtype="f4").reshape(1, 16))
    )
    file.add("nodes", mesh=0, skin=skin, weights=[0.1])
    file.add(
        "nodes",
        mesh=0,
        scale=[0.1] * 3,
        extensions={"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}},
    )
    file.add("nodes", name="spawn", translation=[0, 3, 0])
    return file.under(np.eye(3))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def use(path):
    """Reads a file every way that a user can, and says how many ways worked."""
    worked = 0
    for way in (
        lambda: import_vehicle(path, path.with_suffix(".toml"), replace=True),
        lambda: load_level(path, BulletWorld()),
    ):
        with contextlib.suppress(InputError):
            way()
            worked += 1
    return worked


def test_any_value_anywhere_in_the_document_loads_or_is_refused(tmp_path):
    chance, original, outcomes = random.Random(1), rich_file(), set()
    assert use(original.save(tmp_path / "a.glb")) == 2
    for _ in range(2 * ROUNDS):
        file = copy.deepcopy(original)
        holder, key = chance.choice(list(places(file.document)))
        holder[key] = copy.copy(chance.choice(ODD_VALUES))
        outcomes.add(use(file.save(tmp_path / "a.glb")))
    assert {0, 2} <= outcomes


@pytest.mark.parametrize("make", [rich_file, lambda: draco_file(merge(car().values()).welded())])
def test_damaged_bytes_load_or_are_refused(tmp_path, make):
    chance, original, outcomes = random.Random(2), make().glb(), set()
    for _ in range(ROUNDS // 2):
        data = bytearray(original)
        for _ in range(chance.choice([1, 3, 30])):
            data[chance.randrange(chance.choice([0, len(data) // 2]), len(data))] = (
                chance.randrange(256)
            )
        (tmp_path / "a.glb").write_bytes(data)
        outcomes.add(use(tmp_path / "a.glb"))
    assert 0 in outcomes


def test_any_heap_of_shapes_is_imported_or_refused(tmp_path):
    chance, outcomes = np.random.default_rng(3), set()
    shapes = [cylinder(1, 1, GRAY, "x", 8), sphere(1, GRAY, 6), box((1, 1, 1), GRAY)]
    for _ in range(ROUNDS):
        parts = {}
        for number in range(chance.integers(1, 8)):
            size = chance.choice([1e-4, 0.3, 0.3, 0.3, 0.3, 50])
            shape = shapes[chance.choice(3, p=[0.7, 0.1, 0.2])].scaled(
                size * chance.choice([1e-6, 1]), size, size
            )
            place = chance.integers(-1, 2, 3) * (1, 1, chance.random() < 0.3)
            parts[str(number)] = shape.turned(chance.choice([0, 0, 0, 30, 90])).moved(*place)
        try:
            import_vehicle(
                file_of(parts).save(tmp_path / "a.glb"), tmp_path / "a.toml", replace=True
            )
            outcomes.add("imported")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"imported", "refused"}
