"""Roles, names and axes, as the command writes them."""

import itertools

import numpy as np
import pytest

import shapes
from glb import Glb, write_glb
from humanoid import write_humanoid

LIMBS = ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")


def labels(glb):
    """{name: its extras}"""
    return {name: node["extras"]["marrow"] for name, (node, _) in glb.joints().items()}


def axes(glb):
    return {name: matrix[:3, :3] for name, (_, matrix) in glb.joints().items()}


def lineage(path):
    """{name: its parent's}"""
    names, parents, _ = Glb.read(path).skeleton()
    return {
        name: parent >= 0 and names[parent] for name, parent in zip(names, parents, strict=True)
    }


def assert_limb(parent_of, top, side, *links):
    for link in links:
        name = above = f"{link}_{side}"
        while (above := parent_of[above]) != top:
            assert above, f"{name} does not hang from {top}"
        top = name


def assert_humanoid(parent_of):
    assert [parent_of[name] for name in ("pelvis", "spine", "neck")] == [False, "pelvis", "chest"]
    assert parent_of["head"].startswith("neck")
    for side in "lr":
        assert parent_of[f"clavicle_{side}"] == "chest"
        assert_limb(parent_of, "chest", side, "clavicle", "upper_arm", "forearm", "hand")
        assert_limb(parent_of, "pelvis", side, "thigh", "shin", "foot", "toes")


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


@pytest.mark.parametrize("way", ["--engine=geometric", "--decoder=tree", "--decoder=tokens"])
def test_every_engine_gives_the_humanoid_hierarchy(marrow, figure, way):
    marrow("skeleton", figure, "-o", figure.with_name("bones.glb"), way, "--body", "biped")
    assert_humanoid(lineage(figure.with_name("bones.glb")))


@pytest.mark.parametrize("arms", [(3, 12, 18, 20, -1, 1), (3, 5, 10, 20, -1, 1)])
def test_limbs_under_a_robe_get_their_joints(marrow, tmp_path, arms):
    boxes = [(-3, 3, 0, 20, -2, 2), (-1, 1, 20, 21, -1, 1), (-2, 2, 21, 24, -1, 2)]
    monk = write_glb(
        tmp_path / "monk.glb", *shapes.from_boxes(boxes + shapes.mirrored(arms), 0.075)
    )
    marrow("skeleton", monk, "-o", tmp_path / "bones.glb", "--body=biped", "--up=y", "--forward=z")
    assert_humanoid(lineage(tmp_path / "bones.glb"))
    at = {name: m[:3, 3] for name, (_, m) in Glb.read(tmp_path / "bones.glb").joints().items()}
    assert at["foot_l"][1] < 0.3 < at["shin_l"][1] < at["thigh_l"][1] < at["upper_arm_l"][1]
    assert at["hand_r"][0] < at["foot_r"][0] < 0 < at["foot_l"][0] < at["hand_l"][0]


@pytest.mark.parametrize("engine", ["geometric", "neural"])
def test_every_engine_gives_the_quadruped_hierarchy(marrow, tmp_path, engine):
    dog = write_glb(tmp_path / "dog.glb", *shapes.dog())
    marrow("skeleton", dog, "-o", tmp_path / "bones.glb", "--engine", engine)
    parent_of = lineage(tmp_path / "bones.glb")
    assert [parent_of[name] for name in ("pelvis", "spine", "neck")] == [False, "pelvis", "chest"]
    for side in "lr":
        assert_limb(parent_of, "chest", side, "front_thigh", "front_shin", "front_foot")
        assert_limb(parent_of, "pelvis", side, "hind_thigh", "hind_shin", "hind_foot")


def test_an_animators_controls_are_no_limbs(marrow, tmp_path):
    glb = Glb.read(write_humanoid(tmp_path / "person.glb"))
    skin = glb.json["skins"][0]
    for name, x in itertools.product(("kneeIK", "legIK"), (-0.2, 0.2)):
        joint = glb.add("nodes", {"name": f"{name}.{'rl'[x > 0]}", "translation": [x, -0.5, 0.5]})
        glb.json["nodes"][skin["joints"][0]]["children"].append(joint)
        skin["joints"].append(joint)
    binds = glb.accessor(skin["inverseBindMatrices"])
    skin["inverseBindMatrices"] = glb.add_accessor([*binds, *binds[:4]])
    report = marrow.json("inspect", glb.save(tmp_path / "controls.glb"))
    assert report["anatomy"]["body"] == "biped" and report["anatomy"]["humanoid"]
    assert {joint["role"] for joint in report["joints"][-4:]} == {"helper"}


def test_body_also_labels_a_skeleton_from_a_file(marrow, tmp_path):
    person, output = write_humanoid(tmp_path / "person.glb"), tmp_path / "out.glb"
    marrow("merge", "--source", person, "--target", person, "-o", output, "--body", "bird")
    found = labels(Glb.read(output))
    assert (found["Bip Pelvis"]["body"], found["Forearm L"]["role"]) == ("bird", "wing")
