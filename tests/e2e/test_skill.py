"""The commands in SKILL.md run as written."""

import re
import shutil

import pytest

from command import REPOSITORY


@pytest.mark.slow
def test_its_steps_rig_a_model(marrow, figure, tmp_path):
    shutil.copy(figure, tmp_path / "fox.glb")
    steps = re.findall(r"^ +marrow (.*)", (REPOSITORY / "SKILL.md").read_text(), re.MULTILINE)
    assert [step.split()[0] for step in steps] == ["doctor", "rig", "rig", "inspect", "preview"]
    for step in steps:
        marrow(*step.split(), cwd=tmp_path)
    assert (tmp_path / "look.png").exists()
