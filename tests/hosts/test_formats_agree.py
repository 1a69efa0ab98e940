"""One shape, as Blender saves it in each format, gets one skeleton."""

import numpy as np
import pytest

from glb import Glb

SUFFIXES = ["fbx", "dae", "obj", "ply", "stl"]


@pytest.fixture(scope="module", params=["person", "fox"])
def saved(request, marrow, blender, examples, tmp_path_factory):
    """saved(suffix) is the rigged result, for that format."""
    folder = tmp_path_factory.mktemp("formats")
    blender(["convert", examples[request.param], [folder / f"in.{s}" for s in ["glb", *SUFFIXES]]])

    def rigged(suffix):
        output = folder / f"from_{suffix}.glb"
        if not output.exists():
            marrow("skeleton", folder / f"in.{suffix}", "-o", output)
        return Glb.read(output)

    return rigged


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_tree_is_the_same(saved, suffix):
    names, parents, positions = saved("glb").skeleton()
    other_names, other_parents, other_positions = saved(suffix).skeleton()
    assert (other_names, other_parents) == (names, parents)
    side = np.ptp(saved("glb").vertices(), axis=0).max()
    assert np.linalg.norm(other_positions - positions, axis=1).max() < 0.01 * side
