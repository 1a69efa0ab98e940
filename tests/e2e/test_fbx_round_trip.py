"""What goes into an FBX file of ours comes out of it again, by way of Assimp."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import showcase
from glb import Glb
from motion import at, box
from pictures import first_pixel


@pytest.fixture(scope="module", autouse=True)
def excuse_assimp_leak(tmp_path_factory):
    """Assimp 5.2 leaks a few bytes of its own for each FBX morph animation that it reads."""
    path = tmp_path_factory.mktemp("sanitizer") / "suppressions.txt"
    path.write_text("leak:libassimp.so\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LSAN_OPTIONS", f"suppressions={path}:print_suppressions=0")
        yield


@pytest.fixture(scope="module")
def folder(marrow, tmp_path_factory):
    """`skin` keeps a file's own bones and animations."""
    folder = tmp_path_factory.mktemp("round_trip")
    showcase.write(folder / "in.glb")
    for source, output in (
        ("in.glb", "direct.glb"),
        ("in.glb", "out.fbx"),
        ("out.fbx", "back.glb"),
    ):
        marrow("skin", source, "-o", output, cwd=folder)
    return folder


def test_the_result_is_valid_and_moves_alike(folder, validator):
    assert validator(folder / "back.glb") == []
    direct, back = Glb.read(folder / "direct.glb"), Glb.read(folder / "back.glb")
    assert [animation["name"] for animation in back.json["animations"]] == ["Bow"]
    for second in (0, 0.21, 0.59, 0.61, 0.87, 1):
        first, other = at(direct, second), at(back, second)
        assert_allclose(other.skeleton()[2], first.skeleton()[2], atol=1e-3)
        assert_allclose(box(other.vertices()), box(first.vertices()), atol=5e-3)
        weights = [node["weights"] for node in other.json["nodes"] if "weights" in node]
        assert_allclose(weights, [[0.25 + 0.75 * second]], atol=1e-5)


def test_vertex_data_and_morph_targets_survive(folder):
    back = Glb.read(folder / "back.glb")
    (mesh,) = back.json["meshes"]
    (primitive,) = mesh["primitives"]
    assert (mesh["extras"]["targetNames"], mesh["weights"]) == (["Lean"], [0.25])
    values = {name: back.accessor(index) for name, index in primitive["attributes"].items()}
    unit = (values["POSITION"] - values["POSITION"].min(0)) / np.ptp(values["POSITION"], axis=0)
    assert_allclose(values["TEXCOORD_0"], unit[:, :2] * [2, 3] + [0.25, 0.5], atol=1e-5)
    assert_allclose(values["TEXCOORD_1"], unit[:, 1:] / 4, atol=1e-5)
    assert_allclose(values["COLOR_0"][:, :3], 0.25 + unit / 2, atol=1e-5)
    steps = back.accessor(primitive["targets"][0]["POSITION"])
    assert_allclose(steps, unit[:, 1:2] * [0, 0.1, 0.2], atol=1e-5)


def test_textures_survive(folder):
    back = Glb.read(folder / "back.glb")
    (material,) = back.json["materials"]
    slots = material | material["pbrMetallicRoughness"]

    def pixel(slot):
        return first_pixel(back.image(back.json["textures"][slots[slot]["index"]]["source"]))

    assert pixel("baseColorTexture") == showcase.PIXELS["colour"] and slots["alphaMode"] == "BLEND"
    assert pixel("normalTexture")[:3] == showcase.PIXELS["normals"]
    assert pixel("metallicRoughnessTexture")[1:3] == (120, 90) and slots["metallicFactor"] == 1
    assert pixel("occlusionTexture")[0] == 60
    assert pixel("emissiveTexture")[:3] == showcase.PIXELS["glow"]
    assert slots["emissiveTexture"]["texCoord"] == 1


def test_the_bytes_do_not_depend_on_the_name_or_the_time(marrow, folder, tmp_path):
    marrow("skin", folder / "in.glb", "-o", tmp_path / "other name.fbx")
    assert (tmp_path / "other name.fbx").read_bytes() == (folder / "out.fbx").read_bytes()
