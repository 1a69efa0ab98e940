"""What Blender finds in an FBX file of ours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shapes
import showcase
from glb import Glb
from motion import at, box

SECONDS = [0, 0.3, 0.55, 0.7, 0.9]


@pytest.fixture(scope="module")
def seen(marrow, blender, tmp_path_factory):
    """`skin` keeps a file's own bones and animations, so both formats should hold the same."""
    folder = tmp_path_factory.mktemp("showcase")
    source, glb, fbx = showcase.write(folder / "in.glb"), folder / "out.glb", folder / "out.fbx"
    for output in (glb, fbx):
        marrow("skin", source, "-o", output)
    description, boxes = blender(["describe", fbx, True], ["play", fbx, SECONDS])
    return {**description, "boxes": boxes, "source": Glb.read(source), "glb": Glb.read(glb)}


def test_size_axes_and_bones(seen):
    names, _, positions = seen["source"].skeleton()
    assert_allclose([seen["bones"][name]["head"] for name in names], positions, atol=1e-5)
    assert_allclose(seen["bones"]["chest"]["axes"][2], [0.96, 0, 0.28], atol=1e-5)
    assert seen["bones"]["chest"]["parent"] == "hips"
    points = seen["source"].vertices()
    leaning = points + 0.25 * points[:, 1:2] / 1.8 * [0, 0.1, 0.2]
    assert_allclose(seen["box"], box(leaning), atol=1e-5)
    assert seen["unweighted_vertices"] == 0 and seen["travel"] > 0.05


def test_split_vertices_share_their_control_points(seen):
    assert seen["meshes"]["body"]["vertices"] == len(shapes.person()[0])


def test_uv_sets_colours_and_morph_targets(seen):
    mesh = seen["meshes"]["body"]
    transformed, second = [[0.25, -2.5], [2.25, 0.5]], [[0, 0.75], [0.25, 1]]
    assert_allclose(mesh["uv_boxes"], [transformed, second], atol=1e-5)
    assert_allclose(mesh["colour_boxes"], [[[0.25] * 3 + [1], [0.75] * 3 + [1]]], atol=0.01)
    assert mesh["shapes"]["Lean"]["value"] == pytest.approx(0.25)
    assert_allclose(mesh["shapes"]["Lean"]["box"], [[0, 0, 0], [0, 0.1, 0.2]], atol=1e-5)


def test_each_texture_reaches_its_input(seen):
    inputs = seen["materials"]["Skin"]
    expected = {
        "Base Color": showcase.PIXELS["colour"],
        "Alpha": showcase.PIXELS["colour"],
        "Normal": (*showcase.PIXELS["normals"], 255),
        "Roughness": (120, 120, 120, 255),
        "Metallic": (90, 90, 90, 255),
        "Emission Color" if "Emission Color" in inputs else "Emission": (10, 20, 30, 255),
    }
    for name, pixel in expected.items():
        assert_allclose(np.multiply(inputs[name], 255), pixel, atol=1, err_msg=name)


def test_the_animation_plays_as_gltf_defines_it(seen):
    """Blender's own glTF importer is no judge here: it drops the tangents of splines."""
    assert np.ptp(seen["boxes"], axis=0).max() > 0.5
    for second, found in zip(SECONDS, seen["boxes"], strict=True):
        posed = at(seen["glb"], second)
        ((_, node, primitive),) = posed.primitives()
        attributes = primitive["attributes"]
        steps = node["weights"][0] * posed.accessor(primitive["targets"][0]["POSITION"])
        attributes["POSITION"] = posed.add_accessor(posed.accessor(attributes["POSITION"]) + steps)
        assert_allclose(found, box(posed.vertices()), atol=0.01)


def test_quads_are_kept(marrow, blender, tmp_path):
    vertices, faces = shapes.person()
    quads = np.hstack([faces[::2], faces[1::2, 2:]]) + 1
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [
        f"f {a} {b} {c} {d}" for a, b, c, d in quads
    ]
    (tmp_path / "quads.obj").write_text("\n".join(lines))
    marrow("rig", "quads.obj", "-o", "once.fbx", cwd=tmp_path)
    marrow("rig", "once.fbx", "-o", "twice.fbx", cwd=tmp_path)
    for result in blender(*(["describe", tmp_path / name] for name in ("once.fbx", "twice.fbx"))):
        assert (result["quads"], result["triangles"]) == (len(quads), len(faces))
        assert_allclose(result["box"], box(vertices), atol=1e-5)


def test_the_examples_pose(marrow, blender, examples, tmp_path):
    outputs = [
        (path, tmp_path / f"{name}.{kind}")
        for name, path in examples.items()
        for kind in ("glb", "fbx")
    ]
    for path, output in outputs:
        marrow("rig", path, "-o", output)
    results = blender(*(["describe", output] for _, output in outputs))
    for (path, output), result in zip(outputs, results, strict=True):
        source = Glb.read(path)
        faces = [source.accessor(p["indices"]).reshape(-1, 3) for _, _, p in source.primitives()]
        if output.suffix == ".glb":  # Blender drops a face that repeats another's vertices.
            faces = [np.unique(np.sort(part), axis=0) for part in faces]
        assert result["triangles"] == sum(map(len, faces))
        assert_allclose(result["box"], box(source.vertices()), atol=1e-4)
        assert result["unweighted_vertices"] == 0 and result["travel"] > 0.01
