"""Each way that glTF allows to store a mesh gives the same triangles."""

import math
import sys
from urllib.parse import quote

import numpy as np
import pytest

from models.importing.gltf.scene import read_scene
from models.mesh import area_vectors, unit
from tests.models.importing.files import (
    TRIANGLE,
    File,
    draco_file,
    image_bytes,
    one_triangle,
    textured_square,
    wheel,
)

RED = [[[255, 0, 0]] * 2] * 2
QUARTER_TURN = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]  # about Z: X becomes Y


def corners(path):
    placed = [part.placed() for part in read_scene(path).parts]
    return np.concatenate([geometry.positions[geometry.triangles] for geometry in placed])


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "Käfer 1.GLB"])
def test_binary_and_embedded_files_hold_the_same_triangle(tmp_path, name):
    assert (corners(one_triangle().save(tmp_path / name)) == TRIANGLE).all()


@pytest.mark.parametrize(
    "uri",
    ["my%20data/K%C3%A4fer.bin", "my data/Käfer.bin", "My Data\\KÄFER.BIN", "./my data/Käfer.bin"],
)
def test_a_separate_buffer_is_found_however_its_path_is_spelled(tmp_path, uri):
    file = one_triangle()
    (tmp_path / "my data").mkdir()
    (tmp_path / "my data" / "Käfer.bin").write_bytes(file.binary)
    assert (corners(file.save(tmp_path / "a.gltf", uri)) == TRIANGLE).all()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon in a file's name")
@pytest.mark.parametrize("name", ["a:b.bin", "scan 12:30.bin"])
def test_an_encoded_colon_is_part_of_a_files_name(tmp_path, name):
    file = one_triangle()
    (tmp_path / name).write_bytes(file.binary)
    assert (corners(file.save(tmp_path / "a.gltf", quote(name))) == TRIANGLE).all()


def test_a_byte_order_mark_changes_nothing(tmp_path):
    path = one_triangle().save(tmp_path / "a.gltf")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b", ", b",\r\n"))
    assert (corners(path) == TRIANGLE).all()


@pytest.mark.parametrize(
    ("mode", "points"),
    [(5, [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)]), (6, [(0, 0), (1, 0), (1, 1), (0, 1), (-1, 1)])],
)
def test_strips_and_fans_keep_one_winding(tmp_path, mode, points):
    file = File()
    positions = np.pad(np.array(points, np.float32), ((0, 0), (0, 1)))
    file.show(attributes={"POSITION": file.accessor(positions)}, mode=mode)
    assert area_vectors(corners(file.save(tmp_path / "a.glb"))).tolist() == [[0, 0, 0.5]] * 3


def test_points_and_lines_are_left_out(tmp_path):
    file = one_triangle()
    for mode in range(4):
        file.show(attributes={"POSITION": 0}, mode=mode)
    assert len(corners(file.save(tmp_path / "a.glb"))) == 1


def test_an_interleaved_quantized_accessor_is_scaled_back(tmp_path):
    file = File()
    padded = np.pad(TRIANGLE * -32767, ((0, 0), (1, 0)), constant_values=9).astype(np.int16)
    index = file.accessor(padded, normalized=True, byteOffset=2)
    file.document["accessors"][index]["type"] = "VEC3"
    file.document["bufferViews"][0]["byteStride"] = 8
    file.document["extensionsRequired"] = ["KHR_mesh_quantization"]
    file.show(attributes={"POSITION": index})
    assert (corners(file.save(tmp_path / "a.glb")) == -TRIANGLE).all()


def test_a_sparse_accessor_patches_zeros(tmp_path):
    file = File()
    sparse = {
        "count": 2,
        "indices": {"bufferView": file.view(bytes([1, 2])), "componentType": 5121},
        "values": {"bufferView": file.view(TRIANGLE[1:].tobytes())},
    }
    index = file.add("accessors", componentType=5126, type="VEC3", count=3, sparse=sparse)
    file.show(attributes={"POSITION": index})
    assert (corners(file.save(tmp_path / "a.glb")) == TRIANGLE).all()


def test_a_node_scales_then_turns_then_moves(tmp_path):
    file = one_triangle()
    file.document["nodes"][0] |= {"scale": [2, 3, 1], "rotation": QUARTER_TURN}
    file.add("nodes", children=[0], translation=[10, 0, 0])
    expected = [[10, 0, 0], [10, 2, 0], [7, 0, 0]]
    assert corners(file.save(tmp_path / "a.glb"))[0] == pytest.approx(np.array(expected))


def test_a_mirrored_parent_keeps_faces_and_normals_outward(tmp_path):
    file = File()
    normals = file.accessor(np.tile(np.float32([0, 0, 1]), (3, 1)))
    file.show(attributes={"POSITION": file.accessor(TRIANGLE), "NORMAL": normals})
    path = file.under(np.diag([-2, 1, 1])).save(tmp_path / "a.glb")
    assert area_vectors(corners(path)).tolist() == [[0, 0, 1]]
    assert read_scene(path).parts[0].placed().normals.tolist() == [[0, 0, 1]] * 3


def test_only_the_default_scene_and_its_visible_nodes_are_read(tmp_path):
    file = one_triangle()
    file.add("nodes", mesh=0, translation=[5, 0, 0])
    file.add("nodes", mesh=0, extensions={"KHR_node_visibility": {"visible": False}})
    file.add("nodes", mesh=0, scale=[0, 0, 0])
    file.document |= {"scene": 1, "scenes": [{"nodes": [0]}, {"nodes": [1, 2, 3]}]}
    assert corners(file.save(tmp_path / "a.glb"))[:, 0].tolist() == [[5, 0, 0]]


def test_each_gpu_instance_is_placed(tmp_path):
    file = one_triangle()
    places = file.accessor(np.float32([[1, 0, 0], [2, 0, 0]]))
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
    file.document["nodes"][0] |= {"extensions": instancing, "scale": [10, 10, 10]}
    assert corners(file.save(tmp_path / "a.glb"))[:, 0, 0].tolist() == [10, 20]


def test_a_skinned_mesh_follows_its_joints_and_not_its_node(tmp_path):
    file = File()
    attributes = {
        "POSITION": file.accessor(TRIANGLE),
        "JOINTS_0": file.accessor(np.uint8([[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]])),
        "WEIGHTS_0": file.accessor(np.float32([[1, 0, 0, 0], [1, 0, 0, 0], [0.5, 0.5, 0, 0]])),
    }
    node = file.show(attributes=attributes)
    joints = [file.add("nodes", translation=[0, 0, z]) for z in (5, 7)]
    unbind = np.eye(4, dtype=np.float32)
    unbind[3, 2] = -5  # stored by columns: both joints were bound at z = 5
    binds = file.accessor(np.tile(unbind.ravel(), (2, 1)))
    skin = file.add("skins", joints=joints, inverseBindMatrices=binds)
    file.document["nodes"][node] |= {"skin": skin, "translation": [99, 0, 0]}
    assert corners(file.save(tmp_path / "a.glb")).tolist() == [[[0, 0, 0], [1, 0, 2], [0, 1, 1]]]


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -1), (-1, -1, 1), (3, 1, 1), (-3, 1, 1)])
def test_a_mirrored_or_stretched_skin_keeps_its_faces_and_normals_outward(tmp_path, scale):
    file = File()
    attributes = {
        "POSITION": file.accessor(np.eye(3, dtype=np.float32)),
        "NORMAL": file.accessor(np.full((3, 3), 3**-0.5, np.float32)),
        "JOINTS_0": file.accessor(np.zeros((3, 4), np.uint8)),
        "WEIGHTS_0": file.accessor(np.tile(np.float32([1, 0, 0, 0]), (3, 1))),
    }
    file.show(attributes=attributes)
    file.document["nodes"][0]["skin"] = file.add("skins", joints=[file.add("nodes")])
    file.add("nodes", children=[0, 1], scale=scale)
    placed = read_scene(file.save(tmp_path / "a.glb")).parts[0].placed()
    outward = unit(1 / np.array(scale))  # of the plane x/a + y/b + z/c = 1
    assert unit(area_vectors(placed.positions[placed.triangles]))[0] == pytest.approx(outward)
    assert placed.normals == pytest.approx(np.tile(outward, (3, 1)))


def test_default_morph_weights_are_applied(tmp_path):
    file = one_triangle()
    file.document["meshes"][0]["weights"] = [0.5]
    file.document["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": 0}]
    assert (corners(file.save(tmp_path / "a.glb")) == 1.5 * TRIANGLE).all()


@pytest.mark.parametrize("preserve_order", [False, True])
def test_a_draco_mesh_keeps_its_area(tmp_path, preserve_order):
    mesh = wheel().welded()
    path = draco_file(mesh, preserve_order=preserve_order).save(tmp_path / "a.glb")
    areas = [np.linalg.norm(area_vectors(c), axis=1).sum() for c in (corners(path), mesh.corners())]
    assert areas[0] == pytest.approx(areas[1], rel=1e-3)


@pytest.mark.parametrize("preserve_order", [False, True])
def test_a_draco_mesh_cannot_hide_triangles_from_the_limit(tmp_path, preserve_order):
    file = draco_file(wheel().welded(), declared=1, preserve_order=preserve_order)
    with pytest.raises(ValueError, match="more triangles than the file declares"):
        read_scene(file.save(tmp_path / "a.glb"))


def first_pixel(path):
    scene = read_scene(path)
    image = scene.images.get(scene.parts[0].material.texture)
    return image and image.getpixel((0, 0)), scene.images.problems


def test_a_webp_texture_is_decoded(tmp_path):
    webp = {"extensions": {"EXT_texture_webp": {"source": 0}}}
    file = textured_square(image_bytes(RED, "WEBP"), webp)
    file.document["extensionsRequired"] = ["EXT_texture_webp"]
    assert first_pixel(file.save(tmp_path / "a.glb")) == ((255, 0, 0, 255), [])


def test_a_texture_is_found_in_a_folder_beside_the_model(tmp_path):
    (tmp_path / "color map.png").write_bytes(image_bytes(RED))
    path = textured_square("../color%20map.png").save(tmp_path / "models" / "a.glb")
    assert first_pixel(path) == ((255, 0, 0, 255), [])


@pytest.mark.parametrize(
    ("image", "named"),
    [("gone.png", "gone.png"), (image_bytes(RED)[:-30], "image 0"), (b"abcd", "image 0")],
)
def test_a_bad_texture_is_reported_and_the_model_still_loads(tmp_path, image, named):
    pixel, problems = first_pixel(textured_square(image).save(tmp_path / "a.glb"))
    assert pixel is None
    assert named in problems[0]


def test_a_texture_transform_scales_then_turns_then_offsets(tmp_path):
    transform = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.5]}
    file = textured_square(image_bytes(RED), extensions={"KHR_texture_transform": transform})
    texcoords = read_scene(file.save(tmp_path / "a.glb")).parts[0].geometry.texcoords
    # The extension's own example: these pick the lower left quarter of the image.
    assert texcoords == pytest.approx(np.array([[0.5, 1], [0.5, 0.5], [0, 1], [0, 0.5]]))


def test_a_specular_glossiness_material_keeps_its_color(tmp_path):
    file = one_triangle()
    name = "KHR_materials_pbrSpecularGlossiness"
    file.add("materials", extensions={name: {"diffuseFactor": [0, 1, 0, 1]}})
    file.document["meshes"][0]["primitives"][0]["material"] = 0
    file.document["extensionsRequired"] = [name]
    assert read_scene(file.save(tmp_path / "a.glb")).parts[0].material.color == (0, 1, 0, 1)


def test_a_buffer_is_found_with_its_accents_stored_as_a_mac_stores_them(tmp_path):
    file = one_triangle()
    (tmp_path / "Ka\u0308fer.bin").write_bytes(file.binary)
    assert (corners(file.save(tmp_path / "a.gltf", "K%C3%A4fer.bin")) == TRIANGLE).all()


def test_a_hidden_joint_bends_its_skin_and_leaves_a_plain_primitive_to_its_node(tmp_path):
    file = one_triangle()
    weights = {
        "JOINTS_0": file.accessor(np.zeros((3, 4), np.uint8)),
        "WEIGHTS_0": file.accessor(np.tile(np.float32([1, 0, 0, 0]), (3, 1))),
    }
    file.document["meshes"][0]["primitives"].append({"attributes": {"POSITION": 0, **weights}})
    hidden = {"KHR_node_visibility": {"visible": False}}
    joint = file.add("nodes", translation=[0, 0, 5], extensions=hidden)
    file.document["nodes"][0] |= {
        "skin": file.add("skins", joints=[joint]),
        "translation": [9, 0, 0],
    }
    assert corners(file.save(tmp_path / "a.glb"))[:, 0].tolist() == [[9, 0, 0], [0, 0, 5]]


def test_a_morph_turns_normals_too(tmp_path):
    file = File()
    up, aside = (file.accessor(np.tile(np.float32(way), (3, 1))) for way in ([0, 0, 1], [1, 0, -1]))
    attributes = {"POSITION": file.accessor(TRIANGLE), "NORMAL": up}
    file.show(attributes=attributes, targets=[{"NORMAL": aside}])
    file.document["nodes"][0]["weights"] = [1]
    placed = read_scene(file.save(tmp_path / "a.glb")).parts[0].placed()
    assert placed.normals.tolist() == [[1, 0, 0]] * 3


def test_an_unknown_extension_of_a_texture_is_passed_over(tmp_path):
    file = textured_square(image_bytes(RED), {"source": 0, "extensions": {"X": {"source": "y"}}})
    assert first_pixel(file.save(tmp_path / "a.glb")) == ((255, 0, 0, 255), [])
