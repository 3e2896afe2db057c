"""Buffer views that meshoptimizer compressed, as `gltfpack -c` writes them."""

import copy
import random

import meshopt
import numpy as np
import pytest

from models.importing.gltf.scene import read_scene
from physics.core.errors import InputError
from tests.models.importing.files import File, wheel
from tests.models.importing.test_fuzzing import ODD_VALUES, ROUNDS, places
from tests.models.importing.test_refusals import refusal

EXTENSION = "EXT_meshopt_compression"
MESH = wheel().welded()


def compressed_file(index_mode="TRIANGLES", index_type=np.uint16, extension=EXTENSION):
    """The wheel, with filtered positions and normals, and a fallback buffer that has no data."""
    file, fallback = File(), 0

    def accessor(rows, mode, **layout):
        nonlocal fallback
        version = int(extension.startswith("KHR"))
        view = file.view(meshopt.encode_gltf_buffer(rows, mode, version))
        stride = rows.nbytes // len(rows)
        layout |= file.document["bufferViews"][view] | {"byteStride": stride, "count": len(rows)}
        file.document["bufferViews"][view] = {
            "buffer": 1,
            "byteOffset": fallback,
            "byteLength": rows.nbytes,
            "extensions": {extension: layout | {"mode": mode}},
        } | ({"byteStride": stride} if mode == "ATTRIBUTES" else {})
        fallback += rows.nbytes
        return file.add("accessors", bufferView=view, count=len(rows), type="VEC3")

    normals = meshopt.encode_filter_oct(np.pad(MESH.normals, ((0, 0), (0, 1))), 8, 14)
    positions = meshopt.encode_filter_exp(MESH.vertices, 20)
    file.show(
        attributes={
            "POSITION": accessor(positions, "ATTRIBUTES", filter="EXPONENTIAL"),
            "NORMAL": accessor(normals, "ATTRIBUTES", filter="OCTAHEDRAL"),
        },
        indices=accessor(MESH.triangles.astype(index_type).ravel(), index_mode),
    )
    accessors = file.document["accessors"]
    accessors[0] |= {"componentType": 5126}
    accessors[1] |= {"componentType": 5122, "normalized": True}
    accessors[2] |= {"componentType": 5123 if index_type == np.uint16 else 5125, "type": "SCALAR"}
    file.add("buffers", byteLength=fallback, extensions={extension: {"fallback": True}})
    file.document["extensionsRequired"] = [extension, "KHR_mesh_quantization"]
    return file


def layout(file, view):
    return file.document["bufferViews"][view]["extensions"][EXTENSION]


@pytest.mark.parametrize("extension", [EXTENSION, "KHR_meshopt_compression"])
@pytest.mark.parametrize("index_type", [np.uint16, np.uint32])
@pytest.mark.parametrize("index_mode", ["TRIANGLES", "INDICES"])
def test_a_compressed_mesh_is_the_mesh_that_was_packed(tmp_path, index_mode, index_type, extension):
    path = compressed_file(index_mode, index_type, extension).save(tmp_path / "a.glb")
    geometry = read_scene(path).parts[0].geometry
    assert geometry.positions == pytest.approx(MESH.vertices, abs=1e-5)
    assert geometry.normals == pytest.approx(MESH.normals, abs=1e-3)
    # The triangle codec may start a triangle at any of its corners.
    rotations = [np.roll(geometry.triangles, shift, 1) == MESH.triangles for shift in range(3)]
    assert np.all(rotations, axis=2).any(axis=0).all()


@pytest.mark.parametrize(
    ("view", "change"),
    [
        (0, {"filter": "QUATERNION"}),
        (0, {"mode": "INDICES"}),
        (0, {"byteLength": 40}),
        (0, {"byteOffset": 10**6}),
        (0, {"count": 7}),
        (2, {"mode": "ATTRIBUTES"}),
    ],
)
def test_a_layout_that_does_not_fit_its_data_is_refused(tmp_path, view, change):
    file = compressed_file()
    layout(file, view).update(change)
    assert f"buffer view {view}" in refusal(file.save(tmp_path / "a.glb"))


def test_a_small_file_cannot_decompress_past_the_limit(tmp_path):
    file = compressed_file()
    layout(file, 0)["count"] = 10**8
    file.document["bufferViews"][0]["byteLength"] = 12 * 10**8
    assert "the limit is 1,000,000,000" in refusal(file.save(tmp_path / "a.glb"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("index_mode", ["TRIANGLES", "INDICES"])
def test_any_damage_to_a_compressed_file_loads_or_is_refused(tmp_path, index_mode):
    chance, original, outcomes = random.Random(4), compressed_file(index_mode), set()
    for _ in range(10 * ROUNDS):
        file = copy.deepcopy(original)
        view = chance.randrange(3)
        damage = chance.choice(["bytes", "value", "layout"])
        if damage == "bytes":
            for _ in range(chance.choice([1, 3, 30])):
                file.binary[chance.randrange(len(file.binary))] = chance.randrange(256)
        elif damage == "value":
            holder, key = chance.choice(list(places(file.document["bufferViews"])))
            holder[key] = copy.copy(chance.choice(ODD_VALUES))
        else:  # consistent in length, so that it reaches the decoder
            count, stride = chance.choice([1, 3, 17, 999]), chance.choice([2, 3, 4, 8, 12, 256])
            layout(file, view).update(
                count=count,
                byteStride=stride,
                mode=chance.choice(["ATTRIBUTES", "TRIANGLES", "INDICES"]),
                filter=chance.choice(["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]),
            )
            file.document["bufferViews"][view]["byteLength"] = count * stride
        try:
            placed = read_scene(file.save(tmp_path / "a.glb")).parts[0].placed()
            assert np.isfinite(placed.positions[placed.triangles]).all()
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
