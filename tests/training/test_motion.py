"""The motion networks: against their twins in C, and from animated files to a model in use."""

import json

import pytest
import torch

from marrow import motion_model as mm
from marrow.networks import motion
from marrow.train import main
from parity import check_parity, scramble

SMALL = {"width": "64", "depth": "2"}


@pytest.mark.parametrize("given", [[], [2, 3, 9, 12]])
def test_sampling_and_gaussian_bones_agree_with_c(given):
    torch.manual_seed(4)
    network = motion.NETWORK(SMALL)
    model = scramble(network.build()).requires_grad_(False)
    centres, radii = torch.rand(mm.PATCHES, 1, 3), 0.1 + 0.1 * torch.rand(mm.PATCHES, 1, 3)
    inputs = {
        "shapes": torch.cat([centres, radii, mm.rotations(torch.randn(mm.PATCHES, 3))], 1),
        "rest": torch.rand(mm.PATCHES * mm.PATCH_POINTS, 3),
        "traits": torch.randn(mm.PATCHES, mm.TRAITS),
        "partners": torch.randperm(mm.PATCHES),
        "moves": 0.1 * torch.randn(mm.WINDOW, mm.PATCHES, 6),
        "given": torch.tensor([int(step in given) for step in range(mm.WINDOW)]),
        "noise": torch.randn(mm.PATCHES, mm.LATENT),
    }
    batch = {name: value[None] for name, value in inputs.items()}
    batch |= {"given": batch["given"] > 0, "kind": torch.tensor([2]), "is_cycle": torch.ones(1)}
    moves = model.sample(batch, batch["noise"])
    weights = model.autoencoder.weigh(model.read(batch)[0], batch["shapes"], batch["rest"])
    points = mm.deform(batch["rest"], batch["shapes"][:, :, 0], weights, moves)
    expected = {"weights": weights, "moves": moves, "points": points[:, 5]}
    check_parity("motion", model.state_dict(), network.metadata(), inputs, expected)


def test_both_networks_learn_from_a_folder_and_the_command_uses_them(
    marrow, rigged, tmp_path, capsys
):
    marrow("animate", rigged, "--generate=walk", "--generate=run", "-o", f"{tmp_path}/clips/")
    common = [f"--pack={tmp_path}/clips", f"--out={tmp_path}", f"--marrow={marrow.path}"]
    common += ["--examples=32", "--steps=30", "--log-steps=15", "--threads=1", "--batch-size=4"]
    assert main(["--network=latent", *common]) == 0
    common += ["--network=motion", *(f"--set={key}={value}" for key, value in SMALL.items())]
    assert main(common) == 1 and "--set latent=FILE" in capsys.readouterr().err
    assert main([*common, f"--set=latent={tmp_path}/latent.safetensors"]) == 0
    first, last, _ = map(json.loads, (tmp_path / "motion.log").read_text().splitlines())
    assert last["figures"]["loss"] < first["figures"]["loss"]
    flags = ["animate", rigged, "--generate=walk", "--generator=diffusion", "-o"]
    marrow(*flags, tmp_path / "own.glb", "--model", tmp_path / "motion.safetensors")
    marrow(*flags, tmp_path / "usual.glb")
    assert (tmp_path / "own.glb").read_bytes() != (tmp_path / "usual.glb").read_bytes()
