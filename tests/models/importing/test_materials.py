"""Materials are drawn as the glTF specification and its extensions describe them."""

import numpy as np
import pytest
from panda3d.core import SamplerState, TextureAttrib, TransparencyAttrib

from models.importing.drawing import Painter
from models.importing.gltf.scene import read_scene
from models.vehicles.imported import load_vehicle_model
from tests.models.importing.files import HUBS, car, file_of, image_bytes, textured_square
from tests.rendering import empty_stage, picture

GOLD = (1.0, 0.766, 0.336)  # the example in the specular-glossiness extension
LEFT, RIGHT = (0.1, 0.5), (0.9, 0.5)
TRANSMISSION, GLOSSINESS = "KHR_materials_transmission", "KHR_materials_pbrSpecularGlossiness"


def square():
    """A file with one white square, and the square's material."""
    file = textured_square(image_bytes([[[255, 255, 255]]]))
    material = file.document["materials"][0]
    material["pbrMetallicRoughness"] = {"metallicFactor": 0}
    return file, material


def halves(file, left, right):
    """Adds a texture whose halves have these two colors."""
    pixels = np.array([[left, right]]).repeat(8, 1)
    image = file.add("images", bufferView=file.view(image_bytes(pixels)))
    return {"index": file.add("textures", source=image)}


def shading(file, folder, *texcoords):
    """The linear RGBA, the metalness and the roughness at each of the texture coordinates."""
    scene = read_scene(file.save(folder / "a.glb"))
    material, places = scene.parts[0].material, np.array(texcoords or [LEFT])
    colors = material.color * scene.images.colors_at(material.texture, places)
    if material.alpha_mode == "OPAQUE":
        colors[:, 3] = 1
    pbr = scene.images.colors_at(material.metallic_roughness_texture, places) ** (1 / 2.2)
    return colors, material.metallic * pbr[:, 2], material.roughness * pbr[:, 1]


def drawn(path):
    scene = read_scene(path)
    return Painter(scene.images).draw("all", [(p.placed(), p.material) for p in scene.parts])


@pytest.mark.parametrize(("metallic", "alpha"), [(0, 0.3), (0.5, 0.5), (1, 1)])
def test_only_the_nonmetal_part_of_a_surface_transmits(tmp_path, metallic, alpha):
    file, material = square()
    material["pbrMetallicRoughness"]["metallicFactor"] = metallic
    material["extensions"] = {TRANSMISSION: {"transmissionFactor": 1}}
    assert shading(file, tmp_path)[0][0, 3] == pytest.approx(alpha)


@pytest.mark.parametrize("opaque_by", ["transmission", "metalness"])
def test_a_texture_decides_where_a_surface_transmits(tmp_path, opaque_by):
    file, material = square()
    transmission, pbr = {"transmissionFactor": 1}, material["pbrMetallicRoughness"]
    material["extensions"] = {TRANSMISSION: transmission}
    pbr["baseColorTexture"] = halves(file, (255, 0, 0, 0), (0, 0, 255, 0))  # OPAQUE ignores alpha
    if opaque_by == "transmission":  # in red
        transmission["transmissionTexture"] = halves(file, (0, 255, 255), (255, 0, 0))
    else:  # in blue
        pbr["metallicRoughnessTexture"] = halves(file, (0, 0, 255), (255, 255, 0))
        pbr["metallicFactor"] = 1
    expected = np.array([[1, 0, 0, 1], [0, 0, 1, 0.3]])
    assert shading(file, tmp_path, LEFT, RIGHT)[0] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("mode", "alphas"), [("MASK", [0, 0.5]), ("BLEND", [0.1, 0.4])])
def test_transmission_multiplies_the_coverage_of_the_alpha_mode(tmp_path, mode, alphas):
    file, material = square()
    material |= {"alphaMode": mode, "extensions": {TRANSMISSION: {"transmissionFactor": 0.5}}}
    material["pbrMetallicRoughness"]["baseColorTexture"] = halves(file, [51] * 4, [204] * 4)
    assert shading(file, tmp_path, LEFT, RIGHT)[0][:, 3] == pytest.approx(alphas, abs=0.005)


def test_a_lost_transmission_texture_is_reported_and_leaves_the_surface_opaque(tmp_path):
    file, material = square()
    lost = {"index": file.add("textures", source=file.add("images", uri="gone.png"))}
    material["extensions"] = {TRANSMISSION: {"transmissionFactor": 1, "transmissionTexture": lost}}
    assert shading(file, tmp_path)[0][0, 3] == 1
    scene = read_scene(tmp_path / "a.glb")
    assert "gone.png" in scene.images.check([scene.parts[0].material])[0]


def test_only_the_glass_of_a_car_with_one_atlas_is_blended(tmp_path):
    parts = car()
    parts["glass"] = parts["body"].scaled(0.5).moved(z=1)
    file = file_of(parts)
    atlas = halves(file, (0, 0, 0), (255, 0, 0))
    extensions = {TRANSMISSION: {"transmissionFactor": 1, "transmissionTexture": atlas}}
    file.add("materials", pbrMetallicRoughness={"metallicFactor": 0}, extensions=extensions)
    for (name, mesh), entry in zip(parts.items(), file.document["meshes"], strict=True):
        texcoords = np.tile(np.float32(RIGHT if name == "glass" else LEFT), (len(mesh.vertices), 1))
        entry["primitives"][0]["attributes"]["TEXCOORD_0"] = file.accessor(texcoords)
        entry["primitives"][0]["material"] = 0
    body = load_vehicle_model(file.save(tmp_path / "a.glb"), HUBS, "-Z", 1).body
    tops = {
        path.node().get_geom_state(0).has_attrib(TransparencyAttrib): path.get_tight_bounds()[1].z
        for path in body.children
    }
    assert tops == pytest.approx({False: 1.45, True: 1 + 1.45 / 2})


@pytest.mark.parametrize("metallic", [0, 0.5, 1])
def test_specular_glossiness_gives_back_the_metal_that_it_was_made_from(tmp_path, metallic):
    specular = 0.04 * (1 - metallic) + np.array(GOLD) * 0.9 * metallic  # glTF's F0
    diffuse = np.array(GOLD) * 0.9 * 0.96 * (1 - metallic) / (1 - specular.max())
    file, material = square()
    factors = {"diffuseFactor": [*diffuse, 1], "specularFactor": [*specular]}
    material["extensions"] = {GLOSSINESS: factors | {"glossinessFactor": 0.9}}
    (color,), (metal,), (roughness,) = shading(file, tmp_path)
    assert color[:3] == pytest.approx(0.9 * np.array(GOLD), abs=1e-3)
    assert (metal, roughness) == pytest.approx((metallic, 0.1), abs=1e-3)


def test_a_specular_texture_decides_where_a_surface_is_metal(tmp_path):
    file, material = square()
    gold, plastic = (np.rint(255 * np.power(f0, 1 / 2.2)) for f0 in (GOLD, [0.04] * 3))
    textures = {
        "diffuseTexture": halves(file, (0, 0, 0), (255, 0, 0)),
        "specularGlossinessTexture": halves(file, (*gold, 255), (*plastic, 51)),
    }
    material["extensions"] = {GLOSSINESS: textures}
    colors, metal, roughness = shading(file, tmp_path, LEFT, RIGHT)
    assert colors == pytest.approx(np.array([[*GOLD, 1], [1, 0, 0, 1]]), abs=0.01)
    assert [*metal, *roughness] == pytest.approx([1, 0, 0, 0.8], abs=0.01)


def test_specular_glossiness_gold_is_drawn_as_metallic_roughness_gold_is(tmp_path):
    pictures = []
    for fields in (
        {"pbrMetallicRoughness": {"baseColorFactor": [*GOLD, 1], "roughnessFactor": 0}},
        {"extensions": {GLOSSINESS: {"diffuseFactor": [0, 0, 0, 1], "specularFactor": GOLD}}},
    ):
        file, material = square()
        material |= fields
        with empty_stage() as stage:
            stage.add(drawn(file.save(tmp_path / "a.glb")))
            pictures.append(picture(stage, (0, -1, 3)))
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


def test_a_resized_texture_keeps_its_color_where_alpha_is_zero(tmp_path):
    file = textured_square(image_bytes(np.full((2, 5000, 4), (255, 128, 0, 0))))
    scene = read_scene(file.save(tmp_path / "a.glb"))
    image = scene.images.get(scene.parts[0].material.texture)
    assert image.width == 4096
    assert image.getpixel((9, 0)) == (255, 128, 0, 0)


@pytest.mark.parametrize(
    ("number", "name"),
    [
        (9728, "nearest"),
        (9729, "linear"),
        (9984, "nearest_mipmap_nearest"),
        (9985, "linear_mipmap_nearest"),
        (9986, "nearest_mipmap_linear"),
        (9987, "linear_mipmap_linear"),
    ],
)
def test_a_texture_is_minified_as_its_sampler_says(tmp_path, number, name):
    file = textured_square(image_bytes([[[255, 0, 0]]]), {"source": 0, "sampler": 0})
    file.add("samplers", minFilter=number)
    state = drawn(file.save(tmp_path / "a.glb")).get_child(0).node().get_geom_state(0)
    assert state.get_attrib(TextureAttrib).get_texture().minfilter == getattr(
        SamplerState, f"FT_{name}"
    )
