"""What Blender finds in the files of --for and --ik."""

import numpy as np
from numpy.testing import assert_allclose

from glb import Glb
from motion import box


def test_centimetres_keep_their_size_and_ik_bends_the_right_way(marrow, blender, figure):
    ik, glb, fbx = (figure.with_name(name) for name in ("ik.glb", "unreal.glb", "unreal.fbx"))
    marrow("rig", figure, "-o", ik, "--rest-pose", "t", "--ik")
    for output in glb, fbx:
        marrow("rig", figure, "-o", output, "--for", "unreal")
    bends = {"shin_l": "foot_l", "shin_r": "foot_r", "forearm_l": "hand_l", "forearm_r": "hand_r"}
    shifts = {"foot_l": [0, 0.2, 0], "foot_r": [0, 0.2, 0], "hand_l": [-0.1, 0, 0]}
    shifts["hand_r"] = [0.1, 0, 0]
    seen, posed = blender(["describe", fbx], ["reach", ik, bends, shifts])

    names, _, positions = Glb.read(glb).skeleton()
    assert_allclose(seen["box"], box(Glb.read(glb).vertices()), atol=1e-4)
    assert_allclose([seen["bones"][name]["head"] for name in names], positions, atol=1e-4)

    rest = {name: matrix for name, (_, matrix) in Glb.read(ik).joints().items()}
    for bend, end in bends.items():
        assert_allclose(posed[end]["head"], rest[end][:3, 3] + shifts[end], atol=0.005)
        forwards = posed[bend]["head"][2] - rest[bend][2, 3]
        assert forwards > 0.1 if bend.startswith("shin") else forwards < -0.1
        assert np.dot(posed[bend]["x"], rest[bend][:3, 0]) > 0.95
