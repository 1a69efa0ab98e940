"""The skin network, through the command."""

import numpy as np
import pytest

import shapes
from glb import Glb, write_glb


def dense_weights(path):
    glb = Glb.read(path)
    ((_, _, primitive),) = glb.primitives()
    joints, weights = glb.influences(primitive)
    dense = np.zeros((len(joints), len(glb.skeleton()[0])))
    np.add.at(dense, (np.arange(len(joints))[:, None], joints), weights)
    return dense


def skin(marrow, model, skeleton, *flags, engine="neural"):
    output = model.with_name("skinned.glb")
    flags = ["--engine", engine, "--up", "+y", "--forward", "+z", "--force-override", *flags]
    marrow("skin", model, "--skeleton", skeleton, "-o", output, *flags)
    return dense_weights(output)


def subdivide(vertices, faces):
    edges = np.sort(np.stack([faces, np.roll(faces, -1, 1)], 2), 2).reshape(-1, 2)
    edges, numbers = np.unique(edges, axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = faces.T, len(vertices) + numbers.reshape(-1, 3).T
    corners = [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
    return np.vstack([vertices, vertices[edges].mean(1)]), np.hstack(corners).T.astype(np.uint32)


def test_it_corrects_the_geometric_weights(marrow, figure, rigged):
    neural = skin(marrow, figure, rigged)
    geometric = skin(marrow, figure, rigged, engine="geometric")
    assert np.allclose(neural.sum(1), 1, atol=1e-3)
    assert 0.02 < np.abs(neural - geometric).sum(1).mean() < 0.8


def test_names_play_no_part(marrow, figure, rigged):
    named = skin(marrow, figure, rigged)
    glb = Glb.read(rigged)
    for joint in glb.json["skins"][0]["joints"]:
        node = glb.json["nodes"][joint]
        node["name"] = f"j{joint}" + "_end" * node["name"].endswith("_end")
    assert np.array_equal(named, skin(marrow, figure, glb.save(rigged)))


def test_a_dense_mesh_gets_smooth_weights_like_a_coarse_one(marrow, figure, rigged, tmp_path):
    vertices, faces = subdivide(*subdivide(*shapes.person()))
    assert len(vertices) > 8000  # More than the network runs on.
    model = write_glb(tmp_path / "dense.glb", vertices, faces)
    coarse, dense = skin(marrow, figure, rigged), skin(marrow, model, rigged, "--threads", 1)
    assert np.abs(dense[: len(coarse)] - coarse).sum(1).mean() < 0.25
    assert np.quantile(np.abs(dense[faces[:, 0]] - dense[faces[:, 1]]).sum(1), 0.999) < 1
    assert np.array_equal(dense, skin(marrow, model, rigged, "--threads", 3))


def test_seams_stay_closed_and_a_button_stays_rigid(marrow, rigged, tmp_path):
    body, faces = shapes.person()
    button, button_faces = shapes.from_boxes([(0, 1, 0, 1, 0, 1)], 0.04)
    button += np.float32([0.55, 1.49, 0])
    corners = np.vstack([body[faces.ravel()], button[button_faces.ravel()]])
    soup = np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)
    weights = skin(marrow, write_glb(tmp_path / "soup.glb", corners, soup), rigged)
    _, first, twin = np.unique(corners, axis=0, return_index=True, return_inverse=True)
    assert np.array_equal(weights, weights[first[twin.ravel()]])
    assert np.ptp(weights[faces.size :], axis=0).max() == 0


@pytest.mark.parametrize("count", [1, 2])
def test_fewer_joints_than_candidates(marrow, figure, tmp_path, count):
    lines = ["joints low 0 0.9 0", "joints high 0 1.5 0"][:count]
    lines += ["root low", "hier low high"][:count]
    (tmp_path / "few.txt").write_text("\n".join(lines) + "\n")
    weights = skin(marrow, figure, tmp_path / "few.txt")
    assert np.allclose(weights.sum(1), 1, atol=1e-3)
    heights = shapes.person()[0][:, 1]
    assert weights[heights.argmin()].argmax() == 0
    assert weights[heights.argmax()].argmax() == count - 1
