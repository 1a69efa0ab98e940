"""Finding up and forward with the frame network."""

import numpy as np
import pytest

from glb import Glb, write_glb

TURNS = {
    "as it is": np.eye(3),
    "Z up": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "on its side": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "upside down": np.diag([1, -1, -1]),
    "backwards": np.diag([-1, 1, -1]),
    "askew": np.array([[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]]),
    "askew with Z up": np.array([[0.8, 0, 0.6], [0.6, 0, -0.8], [0, 1, 0]]),
}


@pytest.fixture
def found_axes(marrow, examples, tmp_path):
    """The rows are the left, up and forward that --upright finds in a turned example."""

    def find(name, turn, *flags):
        glb = Glb.read(examples[name])
        ((_, _, primitive),) = glb.primitives()
        before = (glb.vertices() @ turn.T).astype(np.float32)
        faces = glb.accessor(primitive["indices"]).reshape(-1, 3).astype(np.uint32)
        model = write_glb(tmp_path / "turned.glb", before, faces)
        after = Glb.read(marrow.json("rig", model, "--upright", *flags)["output"]).vertices()
        return np.linalg.lstsq(before - before.mean(0), after - after.mean(0), rcond=None)[0].T

    return find


@pytest.mark.parametrize("turn", TURNS)
@pytest.mark.parametrize("name", ["fox", "person"])
@pytest.mark.slow
def test_a_turned_creature_is_stood_up(found_axes, name, turn):
    assert np.allclose(found_axes(name, TURNS[turn]), TURNS[turn].T, atol=0.03)


@pytest.mark.parametrize(("turn", "warned"), [("upside down", True), ("Z up", False)])
@pytest.mark.slow
def test_only_an_odd_stance_is_warned_of(marrow, examples, tmp_path, turn, warned):
    glb = Glb.read(examples["person"])
    faces = glb.accessor(next(glb.primitives())[2]["indices"]).reshape(-1, 3).astype(np.uint32)
    model = write_glb(tmp_path / "turned.glb", np.float32(glb.vertices() @ TURNS[turn].T), faces)
    warnings = marrow.json("skeleton", model)["warnings"]
    assert any("point to -y" in text and "--up" in text for text in warnings) == warned


@pytest.mark.slow
def test_the_users_word_stands_even_when_wrong(found_axes):
    assert np.allclose(found_axes("fox", np.eye(3), "--up", "-y")[1], [0, -1, 0], atol=1e-4)
    assert np.allclose(
        found_axes("fox", np.eye(3), "--forward", "+x", "--force-override")[2], [1, 0, 0], atol=1e-4
    )


@pytest.mark.parametrize("flags", [("--up", "+x"), ("--forward", "+y")])
def test_the_other_axis_is_found(found_axes, flags):
    turn = TURNS["on its side"]
    assert np.allclose(found_axes("fox", turn, *flags), turn.T, atol=1e-4)


def test_the_geometric_engine_takes_the_files_up(found_axes):
    axes = found_axes("fox", TURNS["upside down"], "--engine", "geometric")
    assert np.allclose(axes[1], [0, 1, 0], atol=1e-4)
