"""The ggml module against the processor: on this machine's GPU, or else on Mesa's lavapipe."""

import os
import subprocess

import numpy as np
import pytest

import unirig_cases
from command import REPOSITORY
from glb import Glb

# Drivers otherwise multiply in half precision, or in NVIDIA's TF32.
SINGLE_PRECISION = {
    "GGML_VK_DISABLE_F16": "1",
    "GGML_VK_DISABLE_COOPMAT": "1",
    "GGML_VK_DISABLE_COOPMAT2": "1",
    "NVIDIA_TF32_OVERRIDE": "0",
}
DRIVERS = REPOSITORY / "build/ggml/lavapipe/share/vulkan/icd.d"
LAVAPIPE = {
    "VK_DRIVER_FILES": str(DRIVERS),
    "GGML_VK_VISIBLE_DEVICES": "0",  # ggml passes it over unless it is named.
}


@pytest.fixture(scope="module")
def card(marrow):
    """The best GPU as `doctor` lists it, with the variables that show it under "env"."""
    assert os.environ.get("MARROW_GPU_MODULE"), "`make test-gpu` builds and names the module"
    for env in ({}, LAVAPIPE):
        if gpus := marrow.json("doctor", "--engine", "geometric", env=env)["gpus"]:
            return gpus[0] | {"env": env}
    return pytest.fail("no GPU, and no lavapipe; `scripts/setup_ggml.sh` installs that")


def run(program, *arguments, env):
    done = subprocess.run(
        [program, *arguments], env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    print(done.stdout)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_operation(marrow, card):
    tolerance = "2e-2" if card["name"].startswith("Apple") else "1e-4"  # Metal has no such switch.
    run(marrow.build / "check_operations", tolerance, env=card["env"] | SINGLE_PRECISION)


def test_every_operation_at_the_drivers_own_precision(marrow, card):
    if card["kind"] == "software":
        pytest.skip("needs a real GPU")
    run(marrow.build / "check_operations", "2e-2", env={})


@pytest.fixture(scope="module")
def home(marrow, tmp_path_factory):
    return unirig_cases.import_miniatures(marrow, tmp_path_factory.mktemp("f32"), "f32")


@pytest.mark.parametrize("case", unirig_cases.TINY_CASES)
def test_the_miniatures_match_upstreams_vectors(marrow, card, home, shared, case):
    env, vectors = os.environ | card["env"] | SINGLE_PRECISION, shared / "unirig/vectors"
    report = unirig_cases.run_vectors(marrow.build, home, vectors, case, "gpu", env=env)
    print(case, max(report["differences"].values()))
    assert unirig_cases.faults(report, 1e-4) == []


@pytest.mark.parametrize("engine", ["neural", "unirig"])
def test_a_rig_is_the_processors(marrow, card, home, figure, engine):
    env = card["env"] | SINGLE_PRECISION | {"MARROW_HOME": str(home)}
    rigs = []
    for backend in ("cpu", "gpu"):
        output = figure.with_name(f"{backend}.glb")
        marrow("rig", figure, "-o", output, "--engine", engine, "--backend", backend, env=env)
        rigs.append(Glb.read(output))
    (names, parents, places), on_gpu = (rig.skeleton() for rig in rigs)
    assert (names, parents) == on_gpu[:2]
    np.testing.assert_allclose(places, on_gpu[2], atol=5e-3)
    weights = [rig.influences(next(rig.primitives())[2])[1] for rig in rigs]
    assert np.abs(weights[0] - weights[1]).mean() < 5e-3
