"""`marrow animate --generator diffusion`, with the built-in network."""

import numpy as np
import pytest

from playback import Playback, with_gaps


def sample(marrow, rigged, *flags):
    out = rigged.with_name("sample.glb")
    marrow("animate", rigged, "--generator=diffusion", "-o", out, *flags)
    return Playback(out)


def stretch(clip):
    """The most that a bone's length changes, as a share of the height."""
    bones = [(j, parent) for j, parent in enumerate(clip.parents) if parent >= 0]
    lengths = [np.linalg.norm(clip.joints[:, a] - clip.joints[:, b], axis=-1) for a, b in bones]
    return np.ptp(lengths, axis=1).max() / clip.height


def test_a_seed_gives_its_own_seamless_walk(marrow, rigged):
    flags = ["--generate=walk", "--frames=67"]
    first, again, other = (
        sample(marrow, rigged, *flags, f"--seed={seed}", f"--threads={threads}")
        for seed, threads in ((1, 1), (1, 3), (2, 1))
    )
    assert len(first.times) == 67 and np.array_equal(first.joints, again.joints)
    assert np.abs(first.joints - other.joints).max() > 0.01 * first.height
    assert np.abs(first.joints[0] - first.joints[-1]).max() < 1e-3 * first.height
    assert stretch(first) < 1e-4
    left, right = (first.joints[:, first.find("foot", side)[0], 2] for side in ("left", "right"))
    assert np.ptp(left) > 0.12 * first.height and np.corrcoef(left, right)[0, 1] < -0.5


def test_given_frames_stay_and_the_rest_goes_on_walking(marrow, rigged, tmp_path):
    marrow("animate", rigged, "--generate=walk", "-o", tmp_path / "walk.glb")
    truth = Playback(tmp_path / "walk.glb")
    count, (start, end) = len(truth.times), (0, 16)
    cut = with_gaps(
        tmp_path / "walk.glb", "walk", truth.times, [(start, end)], tmp_path / "cut.glb"
    )
    filled = sample(marrow, rigged, "--from", cut, f"--between=0:{truth.times[end]}")
    errors = [np.abs(clip.joints - truth.joints) for clip in (filled, Playback(cut))]
    assert filled.animation["name"] == "walk_filled"
    assert errors[0][end:].max() < 1e-4 and errors[0].mean() < 0.8 * errors[1].mean()

    longer = sample(marrow, rigged, "--from", tmp_path / "walk.glb", "--frames=40")
    assert len(longer.times) == count + 40 and stretch(longer) < 1e-4
    assert np.abs(longer.joints[:count] - truth.joints).max() < 1e-4
    steps = np.abs(np.diff(longer.joints, axis=0)).max(axis=(1, 2))
    assert steps[count - 1 :].max() < 2.5 * steps[: count - 1].max()
    assert np.ptp(longer.joints[count:], axis=0).max() > 0.5 * np.ptp(truth.joints, axis=0).max()
    assert "lasts" in marrow.refuses("animate", rigged, "--from", cut, "--between=1:9")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--generate walk --seed 3", "need --generator diffusion"),
        ("--generate walk --between 0:1", "--from"),
        ("--from b.glb --between 1:0.5", "rising times"),
        ("--from b.glb --between 0:1 --frames 9", "keep one"),
    ],
)
def test_wrong_usage_is_explained(marrow, line, expected):
    assert expected in marrow.refuses("animate", "a.glb", *line.split(), code=2)
