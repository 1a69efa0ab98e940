"""`skeleton`, an edit in Blender, export with its default settings, `skin` and `merge`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glb import Glb
from motion import box

TAIL = "Queue d'été"


@pytest.mark.parametrize("kind", ["fbx", "glb"])
def test_the_users_bones_are_kept(marrow, blender, examples, tmp_path, kind):
    person, bones, edited = (
        examples["person"],
        tmp_path / f"bones.{kind}",
        tmp_path / f"edited.{kind}",
    )
    low, high = box(Glb.read(person).vertices())
    height = high[1] - low[1]
    knee, step = [0.06 * height, low[1] + 0.28 * height, 0], [0, 0.03 * height, 0.01 * height]
    tail = [[0, low[1] + 0.5 * height, -0.02 * height], [0, low[1] + 0.48 * height, -0.07 * height]]
    marrow("skeleton", person, "-o", bones)
    before, edit = blender(["describe", bones], ["edit_bones", bones, edited, knee, step, tail])
    wanted = edit["bones"]
    assert set(wanted) == {*before["bones"], TAIL} and not before["weighted_bones"]
    moved = np.subtract(wanted[edit["moved"]]["head"], before["bones"][edit["moved"]]["head"])
    assert_allclose(moved, step, atol=1e-4)

    skin, merged, direct = (tmp_path / f"{name}.{kind}" for name in ("skin", "merged", "direct"))
    marrow("skin", edited, "-o", skin)
    marrow("merge", "--source", skin, "--target", person, "-o", merged)
    marrow("skin", person, "--skeleton", edited, "-o", direct)
    for result in blender(["describe", merged], ["describe", direct]):
        ends = set(result["bones"]) - set(wanted)
        assert all(name.endswith("_end") for name in ends) and bool(ends) == (kind == "fbx")
        assert not ends & set(result["weighted_bones"])
        assert {TAIL, edit["moved"]} <= set(result["weighted_bones"])
        for name, bone in wanted.items():
            kept = result["bones"][name]
            assert kept["parent"] == bone["parent"], name
            assert_allclose(kept["head"], bone["head"], atol=1e-4 * height, err_msg=name)
        assert result["unweighted_vertices"] == 0 and result["travel"] > 0.01 * height
        assert_allclose(result["box"], [low, high], atol=1e-4 * height)

    # Blender's glTF importer picks axes of its own, so these are read from the file.
    marrow("merge", "--source", skin, "--target", person, "-o", tmp_path / "final.glb")
    final = Glb.read(tmp_path / "final.glb")
    for index, world in final.world_matrices().items():
        if bone := wanted.get(final.json["nodes"][index].get("name")):
            assert_allclose(world[:3, :3].T, bone["axes"], atol=2e-3)
