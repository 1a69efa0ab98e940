"""Fingers, faces, props, machines, hair and cloth, on characters that no network has seen."""

import numpy as np
import pytest

import characters as c
from glb import Glb, write_glb
from puppet import Puppet, Swing, depth_within, walk

CELL = 0.022
UPRIGHT = "--up", "y", "--forward", "z"


@pytest.fixture
def rig(marrow, tmp_path):
    def run(*meshes):
        model = write_glb(tmp_path / "model.glb", *c.together(*meshes))
        return Puppet(marrow.json("rig", model, *UPRIGHT)["output"])

    return run


@pytest.fixture
def joint_names(marrow, tmp_path):
    def run(mesh, *flags):
        model = write_glb(tmp_path / "model.glb", *mesh)
        return Glb.read(marrow.json("skeleton", model, *UPRIGHT, *flags)["output"]).skeleton()[0]

    return run


def on(cones, puppet, margin=0.004):
    return c.distance_to(cones, puppet.vertices) < margin


def starting(names, *prefixes):
    return [name for name in names if name.startswith(prefixes)]


def test_fingers_eyes_and_jaw_each_move_their_own_skin(rig):
    person = rig(c.surface(c.body(fingers=5), 0.013, c.mouth()), c.eyeball(1), c.eyeball(-1))
    tips = [cone[1] for cone in c.hand(50, 5)[::2]]
    nearest = [np.linalg.norm(person.vertices - tip, axis=1).argmin() for tip in tips]
    for finger, own in zip(
        ("thumb", "little", "ring", "middle", "index"), np.eye(5, dtype=bool), strict=True
    ):
        assert len(starting(person.names, finger)) == 6
        assert person.weight(f"{finger}_3_l")[nearest][own] > 0.6
        assert person.weight(finger)[nearest][~own].max() < 0.02

    eye = c.eyeball(1)[0]
    assert np.linalg.norm(person.joint("eye_l") - eye.mean(0)) < 0.003
    assert (person.weight("eye_l") == 1).sum() == (person.weight("eye_l") > 0).sum() == len(eye)

    opened, offsets = person.travel({"jaw": [20, 0, 0]}), person.vertices - c.SKULL
    chin = (offsets[:, 2] > 0.05) & (np.abs(offsets[:, 1] + 0.075) < 0.01)
    assert opened[chin].min() > 0.01
    assert opened[(offsets[:, 1] > -0.025) | (offsets[:, 1] < -0.2)].max() < 1e-3


def test_a_plain_person_gets_a_chain_for_each_mitten_and_nothing_else(joint_names):
    names = joint_names(c.surface(c.body(), CELL))
    assert len(starting(names, "fingers")) == 6
    assert not starting(names, "thumb", "eye", "jaw", "hair", "skirt", "cape", "wheel")


def test_flags_set_the_fingers_and_leave_out_the_chains(joint_names):
    dressed = c.together(c.surface(c.body() + c.ponytail(), CELL), c.skirt())
    names = joint_names(dressed, "--fingers", 4, "--no-springs")
    assert len(starting(names, "thumb", "index", "middle", "ring")) == 24
    assert not starting(names, "little", "fingers", "hair", "skirt")
    assert not starting(joint_names(dressed, "--fingers", 0), "thumb", "index", "fingers")


def test_props_follow_the_hands_and_armour_stays_rigid(rig):
    """A sword is fused to the left hand, and a staff lies loose in the right."""
    loose, plate = c.staff(), c.thigh_plate()
    person = rig(plate, loose, c.surface(c.body() + c.sword(), CELL))
    numbers = np.arange(len(person.vertices)) - len(plate[0])
    fused, held = on(c.sword(), person), (numbers >= 0) & (numbers < len(loose[0]))
    for seed in range(4):
        for rigid in fused, held, numbers < 0:
            assert person.stretch(person.random_pose(seed), rigid) < 0.01
    assert person.weight("hand_l")[fused].min() > 0.99
    assert person.weight("hand_r")[held].min() > 0.99


def test_raising_a_hand_that_is_fused_to_a_thigh_leaves_the_thigh(rig):
    person = rig(c.surface(c.body(spread=-0.5), 0.02))
    arm = c.arm(-0.5) + c.hand(-0.5, 0)
    assert c.distance_to(c.leg(), c.along_arm(-0.5, 0.6)[None]) < 0.02  # Less than its radius.
    # The ring of vertices in the crease is neither's.
    thigh = on(c.leg(), person) & ~on(arm, person, 0.02)
    hand = on(c.hand(-0.5, 0), person) & ~on(c.leg() + c.flank(), person, 0.02)
    raised = person.travel({"upper_arm_l": [0, 0, 90], "forearm_l": [-60, 0, 0]})
    assert raised[thigh].max() < 1e-5
    assert raised[hand].min() > 0.5
    assert person.travel({"thigh_l": [-60, 0, 0]})[hand].max() < 1e-5


def test_hair_and_a_skirt_swing_outside_the_body_and_settle(rig):
    skirt = c.skirt()
    person = rig(skirt, c.surface(c.body() + c.ponytail(), CELL))
    assert len(person.chains("hair")) == 1
    assert len(person.chains("skirt")) >= 6
    assert not starting(person.names, "tail", "limb", "bone")
    scalp = on([c.ball(c.SKULL, c.SKULL_RADIUS)], person) & (person.vertices[:, 1] > 1.6)
    assert person.weight("head")[scalp].min() > 0.999

    is_skirt = np.arange(len(person.vertices)) < len(skirt[0])
    loose = (is_skirt | on(c.ponytail(), person)) & ~on(c.body(), person, 0.01)
    swing, swung, lags = Swing(person), [], []
    for step, pose in enumerate(walk(person, seconds=2, pause=1.5)):
        shown = swing.step(pose)
        swung.append(person.skin(shown, loose))
        if step % 6 == 0:
            assert depth_within(c.body(), person, pose, swung[-1]) < 0.005
            lags.append(np.linalg.norm(swung[-1] - person.skin(pose, loose), axis=1))
    for part in is_skirt[loose], ~is_skirt[loose]:
        assert np.max(lags, axis=0)[part].max() > 0.04
    assert np.abs(swung[-1] - swung[-10]).max() < 1e-3
    assert lags[-1].max() < 0.02


def test_a_cape_and_a_short_skirt_get_chains(joint_names):
    names = joint_names(c.together(c.surface(c.body(), CELL), c.skirt(0.68, 0.25), c.cape()))
    assert len([name for name in starting(names, "cape") if "_1" in name]) == 3
    assert len([name for name in starting(names, "skirt") if "_1" in name]) >= 6


def test_a_robot_bends_at_its_balls_and_nowhere_else(rig):
    robot = rig(*c.robot())
    assert robot.stretch(robot.random_pose(0)) < 1e-4
    assert np.linalg.norm(robot.joint("shin_l") - [0.12, 0.5, 0]) < 0.005
    assert np.linalg.norm(robot.joint("forearm_l") - c.along_arm(60, 0.28)) < 0.005


def check_wheels(vehicle):
    wheels = starting(vehicle.names, "wheel")
    assert len(wheels) == 4
    for wheel in wheels:
        own = vehicle.weight(wheel) > 0
        points = vehicle.vertices[own]
        node = vehicle.glb.json["skins"][0]["joints"][vehicle.names.index(wheel)]
        axle = vehicle.glb.world_matrices()[node][:3, 1]
        assert abs(axle[np.ptp(points, axis=0).argmin()]) > 0.9999
        for degrees in 45, 90, 180:
            spun = vehicle.skin(vehicle.pose({wheel: degrees * axle}))[own]
            wobble = np.abs([spun.min(0) - points.min(0), spun.max(0) - points.max(0)]).max()
            assert wobble < 0.01 * np.ptp(points, axis=0).max()
    assert vehicle.stretch(vehicle.random_pose(0)) < 1e-3


def test_the_wheels_of_a_cart_spin_true(rig):
    check_wheels(rig(*c.cart()))


def test_the_wheels_of_the_milk_truck_spin_true(marrow, shared, tmp_path):
    marrow("rig", shared / "wild/gltf/milk_truck.glb", "-o", tmp_path / "truck.glb")
    check_wheels(Puppet(tmp_path / "truck.glb"))


def test_no_part_of_the_wild_robot_stretches(marrow, shared, tmp_path):
    marrow("rig", shared / "wild/gltf/robot_parts.glb", "-o", tmp_path / "robot.glb")
    robot = Puppet(tmp_path / "robot.glb")
    assert robot.stretch(robot.random_pose(0)) < 1e-3
    assert len(set(robot.weights.argmax(1))) >= 12
    bones = (robot.joints - robot.joints[robot.parents])[1:]
    assert np.linalg.norm(bones, axis=1).min() > 0.01
    skull = robot.vertices[:, 1] > 0.7 * robot.vertices[:, 1].max()
    assert (robot.weight("head") + robot.weight("eye"))[skull].min() == 1
