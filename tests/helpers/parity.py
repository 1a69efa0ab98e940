"""Checks a network in C against its PyTorch twin: see tests/parity/parity.h."""

import subprocess
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from command import Command

TOLERANCE = 1e-4


def scramble(model, seed=0):
    """Moves every weight off its starting value, since zeros and ones would hide mistakes."""
    random = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.05 * torch.randn(weight.shape, generator=random)
    return model.eval()


def check_parity(name, weights, metadata, inputs, expected):
    """Runs parity_NAME, which must give the `expected` tensors, and alike at any thread count."""
    program = Command.find().build / f"parity_{name}"
    tensors = {**weights, **{f"input:{key}": value for key, value in inputs.items()}}
    stored = {
        key: (value.int() if value.dtype == torch.int64 else value).detach().contiguous().clone()
        for key, value in tensors.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        case, one, three = (Path(folder) / stem for stem in ("case", "one", "three"))
        save_file(stored, case, metadata or None)
        subprocess.run([program, case, one, "1"], check=True)
        subprocess.run([program, case, three, "3"], check=True)
        assert one.read_bytes() == three.read_bytes()
        outputs = load_file(one)
    assert outputs.keys() == expected.keys()
    for key, value in expected.items():
        torch.testing.assert_close(
            outputs[key],
            value.detach().flatten(),
            rtol=0,
            atol=TOLERANCE,
            msg=lambda text, key=key: f"{key}: {text}",
        )
