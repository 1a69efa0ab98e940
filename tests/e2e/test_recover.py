"""`marrow recover`. Errors are measured by playing the written file."""

import struct

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import motion
import moving
import shapes
from command import snapshot
from glb import Glb, write_glb

ARM = moving.arm()


def play(path, count, rate=24, clip=0):
    glb = Glb.read(path)
    return np.array([motion.at(glb, frame / rate, clip).vertices() for frame in range(count)])


def recover(marrow, *arguments):
    """Axes are given, which spares the network that would judge them."""
    return marrow.json("recover", *arguments, "--up", "+y", "--forward", "+z")


def error_of(result, truth=ARM, rate=24, clip=0):
    """Matches vertices by their places in the first frame."""
    frames = play(result["output"], len(truth.frames), rate, clip)
    return truth.error(frames[:, KDTree(frames[0]).query(truth.frames[0])[1]])


def write_frames(folder, write, name, truth=ARM):
    folder.mkdir(exist_ok=True)
    for number, frame in enumerate(truth.frames):
        write(folder / name.format(number), frame, truth.faces)
    return folder


def write_morphs(path):
    glb, count = Glb(), len(ARM.frames)
    glb.add_mesh(ARM.rest, ARM.faces)
    primitive = glb.json["meshes"][0]["primitives"][0]
    primitive["targets"] = [{"POSITION": glb.add_accessor(f - ARM.rest)} for f in ARM.frames]
    primitive["material"] = glb.add("materials", {"name": "skin"})
    sampler = {
        "input": glb.add_accessor(np.arange(count)[:, None] / 10),
        "output": glb.add_accessor(np.eye(count).reshape(-1, 1)),
    }
    channel = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
    glb.add("animations", {"name": "wave", "samplers": [sampler], "channels": [channel]})
    return glb.save(path)


@pytest.mark.parametrize(
    ("build", "names"),
    [
        (moving.fan, ["base", "hinge_1", "rotor_1"]),
        (moving.lid, ["base", "hinge_1"]),
        (moving.piston, ["base", "slide_1"]),
    ],
)
def test_a_machine_gets_its_parts_and_axes(marrow, tmp_path, build, names):
    machine = build()
    result = marrow.json("recover", machine.save(tmp_path / "machine.npz"))
    glb = Glb.read(result["output"])
    assert glb.skeleton()[:2] == (names, list(range(-1, len(names) - 1)))
    joints, weights = glb.influences(next(glb.primitives())[2])
    assert np.array_equal(joints[:, 0], machine.parts)
    assert np.all(weights[:, 0] == 1)
    assert machine.error(play(result["output"], 24)) < 0.005
    world = glb.world_matrices()
    for joint, axis in enumerate(machine.axes, 1):
        own = world[glb.json["skins"][0]["joints"][joint]][:3, int("slide" in names[joint])]
        for found in (own, result["recovery"]["joints"][joint]["axis"]):
            assert np.linalg.norm(np.cross(found, axis)) < np.radians(0.05)
    if build is moving.fan:
        assert result["recovery"]["joints"][2]["degrees"] == pytest.approx(23 * 45, abs=1)


def test_a_limb_gets_its_joints_and_gaussians(marrow, tmp_path, validator):
    result = recover(marrow, ARM.save(tmp_path / "arm.npz"), "--bones", 3)
    glb = Glb.read(result["output"])
    assert validator(result["output"]) == []
    assert result["recovery"]["rmse"] == pytest.approx(error_of(result), abs=1e-3)
    assert result["recovery"]["rmse"] < 0.1
    assert KDTree(glb.skeleton()[2]).query(moving.ELBOWS)[0].max() < 0.05

    # The Gaussians in the file, by themselves, give nearly the weights.
    pulls = []
    for node in glb.json["skins"][0]["joints"]:
        gaussian = glb.json["nodes"][node]["extras"]["marrow"]["gaussian"]
        world = glb.world_matrices()[node]
        local = (ARM.rest - world[:3, 3]) @ world[:3, :3] - gaussian["centre"]
        in_radii = Rotation.from_quat(gaussian["rotation"]).inv().apply(local) / gaussian["radii"]
        pulls.append(np.exp(-np.square(in_radii).sum(1) / 2))
    joints, weights = glb.influences(next(glb.primitives())[2])
    own = np.take_along_axis((pulls / np.sum(pulls, 0)).T, joints.astype(int), 1)
    assert np.abs(own - weights)[weights > 0].mean() < 0.06


def obj_frames(folder):
    return [write_frames(folder / "arm", shapes.write_obj, "Arm{}.OBJ")]


def first_of_ply_frames(folder):
    return [write_frames(folder, moving.write_ply, "arm_{:04}.ply") / "arm_0000.ply"]


def glb_frames_as_a_shell_lists_them(folder):
    return sorted(write_frames(folder, write_glb, "{}.glb").iterdir())


def npz_frames_beside_a_mesh(folder):
    write_frames(folder, lambda path, frame, _: np.savez(path, vertices=frame), "frame_{}.npz")
    return [folder, shapes.write_obj(folder.parent / "arm.obj", ARM.rest, ARM.faces)]


def pc2_alone(folder):
    shapes.write_obj(folder / "arm.obj", ARM.rest, ARM.faces)
    return [moving.write_pc2(folder / "arm.pc2", ARM.frames)]


def mesh_of_an_mdd(folder):
    moving.write_mdd(folder / "arm.mdd", ARM.frames)
    return [moving.write_ply(folder / "arm.ply", ARM.rest, ARM.faces)]


def cache_of_a_mesh_with_split_vertices(folder):
    soup = ARM.rest[ARM.faces.ravel()], np.arange(ARM.faces.size).reshape(-1, 3)
    return [write_glb(folder / "soup.glb", *soup), moving.write_pc2(folder / "a.pc2", ARM.frames)]


def anime(folder):
    return [moving.write_anime(folder / "arm.anime", ARM.frames, ARM.faces)]


def npy_by_columns(folder):
    np.save(folder / "arm.npy", np.asfortranarray(ARM.frames))
    return [folder / "arm.npy"]


@pytest.mark.parametrize(
    "write",
    [
        *(obj_frames, first_of_ply_frames, glb_frames_as_a_shell_lists_them),
        *(npz_frames_beside_a_mesh, pc2_alone, mesh_of_an_mdd, anime, npy_by_columns),
        cache_of_a_mesh_with_split_vertices,
    ],
)
def test_every_kind_of_input_comes_back(marrow, tmp_path, write):
    (tmp_path / "in").mkdir()
    paths = write(tmp_path / "in")
    before = snapshot(tmp_path / "in")
    result = recover(marrow, *paths, "-o", tmp_path / "out.glb", "--bones", 3)
    assert [(c["frames"], c["tracked_frames"]) for c in result["recovery"]["clips"]] == [(12, 0)]
    assert error_of(result) < 0.1
    assert snapshot(tmp_path / "in") == before


def test_morph_targets_become_a_skin_and_that_comes_back_too(marrow, tmp_path, validator):
    result = recover(marrow, write_morphs(tmp_path / "arm.glb"), "--bones", 3)
    document = Glb.read(result["output"]).json
    assert "targets" not in document["meshes"][0]["primitives"][0]
    assert [material["name"] for material in document["materials"]] == ["skin"]
    assert [clip["name"] for clip in document["animations"]] == ["wave"]
    assert (result["warnings"], validator(result["output"])) == ([], [])
    assert error_of(result, rate=10) < 0.1
    again = recover(marrow, result["output"], "--bones", 3, "-o", tmp_path / "again.glb")
    assert error_of(again, rate=10) < 0.15


def test_sequences_share_a_rig_at_the_rate_and_rest_asked_for(marrow, tmp_path):
    other = moving.arm(90, lag=-0.5)  # More frames than one fit holds.
    paths = ARM.save(tmp_path / "wave.npz"), other.save(tmp_path / "flail.npz")
    result = recover(marrow, *paths, "--bones", 3, "--fps", 50, "--rest-frame", 1)
    glb = Glb.read(result["output"])
    assert [clip["name"] for clip in glb.json["animations"]] == ["wave", "flail"]
    assert np.allclose(glb.vertices(), ARM.frames[1], atol=1e-5)
    assert error_of(result, ARM, 50) < 0.2
    assert error_of(result, other, 50, clip=1) < 0.2


def test_rotations_only_shifts_no_joint_but_the_root(marrow, tmp_path):
    result = recover(marrow, ARM.save(tmp_path / "arm.npz"), "--bones", 4, "--rotations-only")
    document = Glb.read(result["output"]).json
    targets = [channel["target"] for channel in document["animations"][0]["channels"]]
    shifted = {target["node"] for target in targets if target["path"] != "rotation"}
    assert shifted <= {document["skins"][0]["joints"][0]}
    assert error_of(result) < 0.1


def test_max_error_takes_the_fewest_bones(marrow, tmp_path):
    path = ARM.save(tmp_path / "arm.npz")
    for limit, bones in ((20, 1), (0.2, 3)):
        result = recover(marrow, path, "--max-error", limit)
        assert (result["joint_count"], result["warnings"]) == (bones, [])
        assert error_of(result) <= limit
    short = recover(marrow, path, "--max-error", 0.2, "--bones", 2)
    assert "allow more bones" in short["warnings"][0]


def test_stillness_and_noise_get_no_bones(marrow, tmp_path):
    still = moving.Moving(ARM.rest, ARM.faces, np.array([ARM.rest] * 5))
    result = recover(marrow, still.save(tmp_path / "still.npz"), "--bones", 8)
    assert result["joint_count"] == 1
    assert error_of(result, still) < 1e-3

    noise = np.random.default_rng(0).normal(0, 0.003 * ARM.diagonal, ARM.frames.shape)
    noisy = moving.Moving(ARM.rest, ARM.faces, ARM.frames + noise)
    result = recover(marrow, noisy.save(tmp_path / "noisy.npz"))
    assert result["joint_count"] == 3
    assert error_of(result) < ARM.error(noisy.frames) / 2


def test_any_thread_count_gives_the_same_fbx(marrow, tmp_path):
    path, outputs = ARM.save(tmp_path / "arm.npz"), [tmp_path / "1/a.fbx", tmp_path / "3/a.fbx"]
    for output in outputs:
        output.parent.mkdir()
        recover(marrow, path, "-o", output, "--bones", 3, "--threads", output.parent.name)
    assert outputs[0].read_bytes() == outputs[1].read_bytes()
    back = recover(marrow, outputs[0], "--bones", 3)
    assert error_of(back) < 0.15


def write_remeshed(folder, truth, clouds=False):
    random = np.random.default_rng(0)

    def write(path, frame, faces):
        points, faces = moving.shuffled(frame, faces, random)
        moving.write_ply(path, points, () if clouds else faces)

    return write_frames(folder, write, "scan{}.ply", truth)


@pytest.mark.parametrize("clouds", [False, True])
def test_frames_with_their_own_vertices_are_tracked(marrow, tmp_path, clouds):
    truth = moving.arm(24, cell=2)
    truth.frames = truth.frames[:4]
    result = recover(marrow, write_remeshed(tmp_path / "scan", truth, clouds), "--bones", 3)
    assert result["recovery"]["clips"][0]["tracked_frames"] == 3
    assert result["recovery"]["clips"][0]["chamfer"] < 1
    assert error_of(result, truth) < 1.5 < truth.error(truth.frames[:1]) / 4


def test_a_frame_of_another_object_is_named(marrow, tmp_path):
    folder = write_frames(tmp_path / "arm", shapes.write_obj, "arm{}.obj")
    shapes.write_obj(folder / "arm7.obj", *shapes.person())
    assert "arm7.obj: it is another object" in marrow.refuses("recover", folder)
    assert not list(tmp_path.glob("*.glb"))


def test_bad_input_names_the_file_and_the_cause(marrow, tmp_path):
    mesh = shapes.write_obj(tmp_path / "mesh.obj", ARM.rest, ARM.faces)
    assert "mesh.obj: it has no motion" in marrow.refuses("recover", mesh)
    whole = moving.write_pc2(tmp_path / "whole.pc2", ARM.frames)
    (tmp_path / "cut.pc2").write_bytes(whole.read_bytes()[:-1])
    moving.write_mdd(tmp_path / "few.mdd", ARM.frames[:, 1:])
    moving.write_mdd(tmp_path / "nan.mdd", np.where(ARM.frames > 2, np.nan, ARM.frames))
    order = np.random.default_rng(0).permutation(len(ARM.rest))
    moving.write_pc2(tmp_path / "mixed.pc2", ARM.frames[1:, order])
    moving.write_anime(tmp_path / "faces.anime", ARM.frames, ARM.faces + 1)
    np.save(tmp_path / "flat.npy", ARM.frames[..., :2])
    np.savez(tmp_path / "other.npz", colours=ARM.frames)
    np.save(tmp_path / "long.npy", np.zeros((10001, 1, 3)))
    causes = {
        "cut.pc2": "too short",
        "few.mdd": "vertices are not the",
        "nan.mdd": "NaN",
        "mixed.pc2": "vertex order",
        "faces.anime": "does not exist",
        "flat.npy": "wrong shape",
        "other.npz": "no array 'vertices'",
        "long.npy": "the limit is 10000",
    }
    for name, cause in causes.items():
        message = marrow.refuses("recover", mesh, tmp_path / name)
        assert f"{name}: " in message
        assert cause in message
    assert "no rest frame 12" in marrow.refuses("recover", mesh, whole, "--rest-frame", 12)
    assert "no sequence" in marrow.refuses("recover", mesh, whole, "--take", "run")
    assert "needs frames" in marrow.refuses("recover", code=2)


def test_a_preview_shows_the_input_beside_the_result(marrow, tmp_path):
    output = recover(marrow, ARM.save(tmp_path / "arm.npz"), "--bones", 3)["output"]
    other = moving.arm(lag=-1).save(tmp_path / "other.npz")
    for beside, name in ((tmp_path / "arm.npz", "a.png"), (other, "b.png"), (other, "b.gif")):
        marrow("preview", output, "--beside", beside, "--panel-size", 64, "-o", tmp_path / name)
    own, others = ((tmp_path / name).read_bytes() for name in ("a.png", "b.png"))
    assert struct.unpack_from(">II", own, 16) == (4 * 64, 3 * 64)
    assert own != others
    assert struct.unpack_from("<HH", (tmp_path / "b.gif").read_bytes(), 6) == (3 * 64, 64)


def test_an_output_never_replaces_a_frame(marrow, tmp_path):
    folder = write_frames(tmp_path / "arm", write_glb, "{}.glb")
    before = snapshot(folder)
    arguments = "recover", folder, "--bones", 1, "-o", folder / "5.glb"
    assert "never overwritten" in marrow.refuses(*arguments)
    assert snapshot(folder) == before
