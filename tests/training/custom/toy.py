"""A network that trains in a moment: it tells the mean of a skeleton's joints from their spread."""

import torch

from marrow.network import Network


class Toy(Network):
    kind = "toy"
    sources = ("rig",)
    learning_rate = 0.02

    def build(self):
        width = int(self.metadata()["width"])
        return torch.nn.Sequential(torch.nn.Linear(3, width), torch.nn.Linear(width, 3))

    def collate(self, examples, random, training):
        joints = [example["rig_joints"] for example in examples]
        spread = torch.stack([one.abs().amax(0) for one in joints])
        if training and "noise" in self.settings:
            spread = spread + 0.01 * torch.randn(spread.shape, generator=random)
        return {"spread": spread, "mean": torch.stack([one.mean(0) for one in joints])}

    def loss(self, model, batch):
        return (model(batch["spread"]) - batch["mean"]).square().mean(), {}

    def metadata(self):
        return {"width": self.settings.get("width", "8")}


NETWORK = Toy
