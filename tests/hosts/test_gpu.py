"""The ggml module against the processor: on this machine's GPU, or else on Mesa's lavapipe."""

import os
import subprocess

import numpy as np
import pytest

from glb import Glb

# Drivers otherwise multiply in half precision, or in NVIDIA's TF32.
SINGLE_PRECISION = {
    "GGML_VK_DISABLE_F16": "1",
    "GGML_VK_DISABLE_COOPMAT": "1",
    "GGML_VK_DISABLE_COOPMAT2": "1",
    "NVIDIA_TF32_OVERRIDE": "0",
}
LAVAPIPE = {"GGML_VK_VISIBLE_DEVICES": "0"}  # ggml passes it over unless it is named.


@pytest.fixture(scope="module")
def card(marrow):
    """The best GPU as `doctor` lists it, with the variables that show it under "env"."""
    assert os.environ.get("MARROW_GPU_MODULE"), "`make test-gpu` builds and names the module"
    for env in ({}, LAVAPIPE):
        if gpus := marrow.json("doctor", "--engine", "geometric", env=env)["gpus"]:
            return gpus[0] | {"env": env}
    return pytest.fail("no GPU, and no lavapipe; `scripts/setup.sh gpu` installs that")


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
