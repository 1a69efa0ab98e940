"""Roles, names and axes, as the command writes them."""

import numpy as np
import pytest

from glb import Glb

LIMBS = ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")


def labels(glb):
    """{name: its extras}"""
    nodes = [glb.json["nodes"][joint] for joint in glb.json["skins"][0]["joints"]]
    return {node["name"]: node["extras"]["marrow"] for node in nodes}


def axes(glb):
    world = glb.world_matrices()
    return {glb.json["nodes"][j]["name"]: world[j][:3, :3] for j in glb.json["skins"][0]["joints"]}


def test_hinges_fold_about_x_on_both_sides(rigged):
    glb = Glb.read(rigged)
    names, _, positions = glb.skeleton()
    frames, at, mirror = axes(glb), dict(zip(names, positions, strict=True)), np.diag([-1, 1, 1])
    for role, following in ("upper_arm", "forearm"), ("forearm", "hand"), ("shin", "foot"):
        bone = at[f"{following}_l"] - at[f"{role}_l"]
        assert frames[f"{role}_l"][:, 1] @ bone / np.linalg.norm(bone) > 0.999
        assert np.allclose(frames[f"{role}_r"], mirror @ frames[f"{role}_l"] @ mirror, atol=1e-3)
    # A positive turn about X takes the bone towards its +Z.
    assert frames["shin_l"][2, 2] < -0.9 and frames["forearm_l"][2, 2] > 0.9
    chain = labels(glb)["thigh_l"]["ik"]
    assert chain["joints"] == ["thigh_l", "shin_l", "foot_l"]
    assert (frames["thigh_l"] @ chain["pole"])[2] > 0.9


def test_a_skeleton_without_names_or_extras_gets_its_roles(marrow, rigged):
    glb = Glb.read(rigged)
    names = list(labels(glb))
    for joint in glb.json["skins"][0]["joints"]:
        glb.json["nodes"][joint]["name"] = f"bone_{joint}"
        del glb.json["nodes"][joint]["extras"]
    report = marrow.json("inspect", glb.save(rigged.with_name("bare.glb")))
    found = dict(zip(names, report["joints"], strict=True))
    for role in LIMBS:
        for side in "left", "right":
            joint = found[f"{role}_{side[0]}"]
            assert (joint["role"], joint["side"]) == (role, side)
    assert "other" not in {joint["role"] for joint in report["joints"]}


@pytest.mark.parametrize("engine", ["geometric", "neural"])
def test_body_overrides_the_guess(marrow, figure, engine):
    output = figure.with_name("bones.glb")
    marrow("skeleton", figure, "-o", output, "--body", "quadruped", "--engine", engine)
    found = labels(Glb.read(output))
    assert found["pelvis"]["body"] == "quadruped"
    assert found["hind_thigh_l"]["role"] == "thigh" and "upper_arm_l" not in found
