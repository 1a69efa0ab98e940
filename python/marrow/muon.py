"""Muon (Jordan and others, 2024): momentum, made orthogonal before each step."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalise(matrix: torch.Tensor) -> torch.Tensor:
    """Brings all but its smallest singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    x = matrix
    for step in range(3):
        gram = x @ x.T
        if step == 0:  # A tighter bound on the largest value than the matrix's own norm.
            bound = gram.norm() + 1e-20
            x, gram = x / bound.sqrt(), gram / bound
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """For matrices, at AdamW's rates. PyTorch's own uses bfloat16, which most CPUs emulate."""

    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:  # noqa: ANN401 - as PyTorch declares it
        assert closure is None
        with torch.no_grad():
            for group in self.param_groups:
                for matrix in group["params"]:
                    self._update(matrix, group["lr"], group["weight_decay"])

    def _update(self, matrix: torch.Tensor, rate: float, decay: float) -> None:
        if matrix.grad is None:
            return
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        momentum.lerp_(matrix.grad, 1 - MOMENTUM)
        direction = orthogonalise(matrix.grad.lerp(momentum, MOMENTUM))
        matrix.mul_(1 - rate * decay).add_(direction, alpha=-0.2 * rate * max(matrix.shape) ** 0.5)


def muon_and_adam(model: torch.nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    """Muon for a model's matrices, and AdamW for its vectors and single rows."""
    matrices = [p for p in model.parameters() if p.ndim == 2 and len(p) > 1]
    others = [p for p in model.parameters() if p.ndim != 2 or len(p) == 1]
    adam = torch.optim.AdamW(others, rate, betas=(0.9, 0.98), weight_decay=0, fused=True)
    return [Muon(matrices, rate, decay), adam]
