"""A file that is damaged or past a limit gets a message that names the cause."""

import tracemalloc

import numpy as np
import pytest

from models.importing.gltf.scene import read_scene
from physics.core.errors import InputError
from tests.models.importing.files import TRIANGLE, File, one_triangle


def refusal(path):
    """The message, having checked that it came before any real memory was spent."""
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as caught:
            read_scene(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert path.name in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.99])
def test_a_truncated_file_is_called_truncated(tmp_path, name, share):
    path = one_triangle().save(tmp_path / name)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    assert "truncated" in refusal(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.glb")
    assert "not a file" in refusal(tmp_path)


def test_a_missing_or_short_buffer_is_named(tmp_path):
    path = one_triangle().save(tmp_path / "a.gltf", "my%20data.bin")
    assert "'my data.bin' is missing" in refusal(path)
    (tmp_path / "my data.bin").write_bytes(bytes(10))
    assert "data.bin' is truncated: 10 of 36 bytes" in refusal(path)


@pytest.mark.parametrize(
    "uri",
    [
        "https://example.invalid/a.bin",
        "//example.invalid/a.bin",
        "C:\\a.bin",
        "/a.bin",
        "%2Fa.bin",
        "a%00",
    ],
)
def test_only_relative_paths_are_followed(tmp_path, uri):
    assert "not a relative path" in refusal(one_triangle().save(tmp_path / "a.gltf", uri))


def test_an_unsupported_extension_is_named_only_if_it_is_required(tmp_path):
    file = one_triangle()
    file.document["extensionsUsed"] = ["KHR_texture_basisu"]
    assert read_scene(file.save(tmp_path / "a.glb")).parts
    file.document["extensionsRequired"] = ["KHR_texture_basisu"]
    assert "KHR_texture_basisu" in refusal(file.save(tmp_path / "a.glb"))


def test_gltf_1_is_named_as_such(tmp_path):
    path = tmp_path / "a.gltf"
    path.write_text('{"asset": {"version": "1.0"}, "nodes": {"car": {}}}')
    assert "export it as glTF 2" in refusal(path)


def test_a_later_minor_version_is_read_unless_it_says_that_it_cannot_be(tmp_path):
    file = one_triangle()
    file.document["asset"] = {"version": "2.1"}
    assert read_scene(file.save(tmp_path / "a.glb")).parts
    file.document["asset"]["minVersion"] = "2.1"
    assert "reader of glTF '2.1'" in refusal(file.save(tmp_path / "a.glb"))


def test_a_file_over_a_gigabyte_is_not_read(tmp_path):
    path = tmp_path / "a.glb"
    with path.open("wb") as file:
        file.truncate(10**9 + 1)
    assert "the limit is 1,000,000,000" in refusal(path)


def test_instances_count_toward_the_triangle_limit(tmp_path):
    file = File()
    vertices = file.add("accessors", componentType=5126, type="VEC3", count=3_000_000)
    file.show(attributes={"POSITION": vertices})
    for _ in range(20):
        file.add("nodes", mesh=0)
    assert "21,000,000 triangles" in refusal(file.save(tmp_path / "a.glb"))


def test_nodes_shared_over_and_over_are_counted_without_expanding_them(tmp_path):
    file = one_triangle()
    for child in range(60):
        file.add("nodes", children=[child, child])
    assert f"{2**60:,} triangles" in refusal(file.save(tmp_path / "a.glb"))


def test_nodes_may_nest_256_deep_and_no_deeper(tmp_path):
    file = one_triangle()
    for child in range(255):
        file.add("nodes", children=[child])
    assert read_scene(file.save(tmp_path / "a.glb")).parts
    file.add("nodes", children=[255])
    assert "the limit is 256" in refusal(file.save(tmp_path / "a.glb"))


@pytest.mark.parametrize("children", [[[1]], [[2], [1]]])
def test_a_cycle_of_nodes_is_refused(tmp_path, children):
    file = one_triangle()
    for held in children:
        file.add("nodes", name="loop", children=held)
    assert "cycle: 'loop'" in refusal(file.save(tmp_path / "a.glb"))


def test_bad_numbers_are_refused(tmp_path):
    file = File()
    file.show(attributes={"POSITION": file.accessor(TRIANGLE * np.nan)})
    assert "NaN" in refusal(file.save(tmp_path / "a.glb"))
    file = File()
    file.show(
        attributes={"POSITION": file.accessor(TRIANGLE)}, indices=file.accessor(np.uint8([0, 1, 3]))
    )
    assert "a vertex that its mesh lacks" in refusal(file.save(tmp_path / "a.glb"))


def test_a_name_cannot_put_control_characters_in_a_message(tmp_path):
    file = one_triangle()
    file.add("nodes", name="\x1b[2J\n", children=[1])
    assert refusal(file.save(tmp_path / "a.glb")).isprintable()
