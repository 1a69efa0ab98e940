"""--engine unirig, with miniatures of its two networks that have weights from a formula."""

import os

import numpy as np
import pytest

import unirig_cases
from glb import Glb

UNIRIG = ("--engine", "unirig", "--backend", "cpu")
AXES = ("--up", "+y", "--forward", "+z")


@pytest.fixture(scope="module")
def exact(marrow, tmp_path_factory):
    return unirig_cases.import_miniatures(marrow, tmp_path_factory.mktemp("f32"), "f32")


@pytest.fixture(scope="module")
def narrow(marrow, tmp_path_factory):
    return unirig_cases.import_miniatures(marrow, tmp_path_factory.mktemp("int8"), "int8")


@pytest.fixture
def run(marrow, narrow, figure):
    """run(command, flags...) gives the result, and the output as a Glb."""

    def run(command, *flags, source=figure, output="out.glb"):
        output = figure.with_name(output)
        words = (command, source, "-o", output, *AXES, *flags)
        return marrow.json(*words, env={"MARROW_HOME": narrow}), Glb.read(output)

    return run


def joints(glb):
    return glb.skeleton()[2].round(5).tolist()


def weights(glb):
    return glb.influences(next(glb.primitives())[2])


@pytest.mark.parametrize("case", unirig_cases.TINY_CASES)
def test_the_networks_match_upstreams_vectors(marrow, exact, shared, case):
    report = unirig_cases.run_vectors(marrow.build, exact, shared / "unirig/vectors", case)
    assert len(report["searches"]) == (24 if case == "skeleton-tiny" else 0)
    assert unirig_cases.faults(report, 1e-4) == []


@pytest.mark.parametrize("simd", ["portable", "avx2"])
def test_narrower_kernels_match_them_too(marrow, exact, shared, simd):
    env = {**os.environ, "MARROW_SIMD": simd}
    for case in unirig_cases.TINY_CASES[:2]:
        vectors = shared / "unirig/vectors"
        report = unirig_cases.run_vectors(marrow.build, exact, vectors, case, "cpu", False, env)
        assert unirig_cases.faults(report, 1e-4) == []


@pytest.mark.parametrize(
    ("case", "result", "limit"), [("skeleton-tiny", "logits", 0.3), ("skin-tiny", "weights", 3e-3)]
)
def test_narrow_weights_stay_near(marrow, narrow, shared, case, result, limit):
    vectors = shared / "unirig/vectors"
    report = unirig_cases.run_vectors(marrow.build, narrow, vectors, case, searches=False)
    assert 0 < report["differences"][result] < limit


def test_a_rig_is_valid_and_equals_its_stages(run, figure, validator):
    result, rig = run("rig", *UNIRIG, "--threads", 3, output="rig.glb")
    assert validator(figure.with_name("rig.glb")) == []
    assert any("--skin-task auto" in warning for warning in result["warnings"])
    run("skeleton", *UNIRIG, "--threads", 1, output="bones.glb")
    staged = run("skin", *UNIRIG, "--threads", 1, source=figure.with_name("bones.glb"))[1]
    assert joints(staged) == joints(rig)
    np.testing.assert_array_equal(weights(staged), weights(rig))


def test_each_stage_mixes_with_the_other_engines(run):
    own = run("rig", "--engine", "geometric", "--add-root")[1]
    mixed = run("rig", "--skeleton-task", "geometric", "--skin-task", "unirig", "--add-root")[1]
    assert joints(mixed) == joints(own)
    slots, shares = weights(mixed)
    assert not np.allclose(shares, weights(own)[1], atol=0.05)
    assert not shares[slots == 0].any(), "the root has no weight"
    # The prior keeps each vertex with the joints near it, whatever the network says.
    strongest = mixed.skeleton()[2][slots[:, 0]]
    assert np.linalg.norm(mixed.vertices() - strongest, axis=1).mean() < 0.3

    result, other = run("rig", "--skeleton-task", "task.yaml", "--skin-task", "geometric")
    assert joints(other) != joints(own)
    assert not any("skin model" in warning for warning in result["warnings"])


def test_raw_joints_lie_where_their_tokens_say(run, marrow, figure):
    raw = run("rig", *UNIRIG, "--raw")[1]
    names, _, positions = raw.skeleton()
    assert names == [f"bone_{i}" for i in range(len(names))]
    vertices = Glb.read(figure).vertices()
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    tokens = ((positions - (low + high) / 2) / (high - low).max() + 0.5) * 256 - 0.5
    np.testing.assert_allclose(tokens, tokens.round(), atol=0.01)

    finished = run("skeleton", *UNIRIG)[1].skeleton()[2]
    assert ((finished > low - 0.02) & (finished < high + 0.02)).all()
    assert not ((positions > low - 0.02) & (positions < high + 0.02)).all()


def test_each_control_changes_the_skeleton(run):
    def drawn(*flags):
        return joints(run("skeleton", *UNIRIG, "--raw", *flags)[1])

    usual, sampled = drawn(), drawn("--beams", 1, "--seed", 1)
    assert drawn("--beams", 15, "--repetition-penalty", 3) == usual
    assert drawn("--repetition-penalty", 1) != usual
    assert drawn("--unirig-class", "vroid") != usual
    greedy = drawn("--beams", 1)
    assert usual != greedy != sampled
    for flag in ("--top-k=1", "--top-p=0", "--temperature=0.01"):
        assert drawn("--beams", 1, "--seed", 1, flag) == greedy


def test_candidates_are_what_their_seeds_give(run, figure):
    flags = ("--beams", 2, "--temperature", 4, "--candidates", 3, "--save-candidates")
    picked = run("skeleton", *UNIRIG, "--raw", *flags)[1]
    drawn = [joints(Glb.read(figure.with_name(f"out.seed{seed}.glb"))) for seed in range(3)]
    assert drawn[0] != drawn[1] != drawn[2]
    assert joints(picked) == max(drawn, key=len)


def test_the_best_score_is_found_without_the_skin_model(run):
    flags = ("--beams", 1, "--candidates", 2, "--pick", "best-score", "--max-bones", 3)
    result, glb = run("skeleton", *UNIRIG, *flags)
    assert 0 < len(joints(glb)) <= 3
    assert not any("skin model" in warning for warning in result["warnings"])


def test_a_missing_skin_model_is_named_before_any_work(marrow, narrow, figure):
    skeleton = unirig_cases.model_in(narrow, "skeleton")
    done = marrow("rig", figure, "--engine", "unirig", "--model", skeleton, code=1)
    assert "marrow models" in done.stderr and "skeleton model" not in done.stderr
    assert list(figure.parent.iterdir()) == [figure]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--raw", "--engine unirig"),
        ("--engine unirig --raw --max-bones 9", "--max-bones"),
        ("--engine unirig --beams 65", "1 to 64"),
    ],
)
def test_flags_that_cannot_work_are_refused(marrow, figure, flags, words):
    assert words in marrow.refuses("rig", figure, *flags.split(), code=2)
