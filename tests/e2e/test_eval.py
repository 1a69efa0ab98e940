"""`marrow eval`: pairing files, grouping and reporting. test_compare.c checks the figures."""

import json
import shutil
import subprocess
import sys

import pytest

import shapes


def write_bar(folder, name, shift=0.0, text="{}.txt"):
    """A bar 10 long with three joints, `shift` off its axis, as an OBJ with RigNet's rig text."""
    folder.mkdir(parents=True, exist_ok=True)
    vertices, faces = shapes.from_boxes([(-1, 1, 0, 10, -1, 1)], 1)
    lines = [f"joints j{j} {shift} {1 + 3 * j} 0" for j in range(3)]
    lines += ["root j0", "hier j0 j1", "hier j1 j2"]
    lines += [f"skin {v} j{int(y >= 4) + int(y >= 7)} 1" for v, y in enumerate(vertices[:, 1])]
    (folder / text.format(name)).write_text("\n".join(lines) + "\n")
    return shapes.write_obj(folder / f"{name}.obj", vertices, faces)


@pytest.fixture
def folders(tmp_path):
    """Three bars, whose predicted joints are 0, 2% and 7% of their length off."""
    truth, predicted = tmp_path / "set" / "rigs", tmp_path / "out"
    for name, shift in {"exact": 0, "near": 0.2, "far": 0.7}.items():
        write_bar(truth, name)
        write_bar(predicted, name, shift, "{}_rig.txt")
    (truth / "README.txt").write_text("Three bars.\n")
    return truth, predicted


def flags(truth, predicted):
    return "eval", "--truth", truth, "--predicted", predicted


def by_name(report):
    return {model["name"]: model for model in report["models"]}


def test_scores_each_model_and_their_mean(marrow, folders):
    report = marrow.json(*flags(*folders))
    models = {name: model["metrics"] for name, model in by_name(report).items()}
    assert {name: metrics["j2j"] for name, metrics in models.items()} == pytest.approx(
        {"exact.txt": 0, "near.txt": 2, "far.txt": 7}, abs=1e-3
    )
    assert models["exact.txt"]["l1"] == 0
    assert "l1" not in models["near.txt"]
    assert models["far.txt"]["pose"] > models["near.txt"]["pose"] > models["exact.txt"]["pose"]
    assert report["overall"]["metrics"]["j2j"] == pytest.approx(3, abs=1e-3)
    assert report["overall"]["metrics"]["joint_iou"] == pytest.approx(200 / 3, abs=1e-3)
    assert (report["overall"]["models"], report["overall"]["faulty"]) == (3, 0)
    assert report["groups"] == {}
    assert marrow.json(*flags(*folders), "--threads", 1) == report


def test_prints_a_table_of_what_was_asked_for(marrow, folders):
    done = marrow(*flags(*folders), "--metrics", "skeleton", "--tolerance", 8)
    heading, *rows = (line.split() for line in done.stdout.splitlines() if line)
    assert "pose" not in heading
    overall = dict(zip(heading, rows[-1], strict=False))
    assert (overall["model"], overall["j2j"], overall["joint_iou"]) == ("all", "3.00", "100.00")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("inside", [False, True])
def test_a_manifest_groups_the_models(marrow, folders, encoding, inside):
    entries = [
        {"file": "rigs/exact.obj", "body_plan": "serpent", "unseen": False},
        {"file": "rigs/near.obj", "body_plan": "serpent", "unseen": True},
        {"file": "rigs/far.obj", "body_plan": "fish", "unseen": True},
        7,
    ]
    folder = folders[0] if inside else folders[0].parent
    (folder / "manifest.json").write_text(json.dumps(entries, indent=1), encoding, newline="\r\n")
    report = marrow.json(*flags(*folders), "--metrics", "skeleton")
    assert {name: group["metrics"]["j2j"] for name, group in report["groups"].items()} == (
        pytest.approx({"serpent": 1, "fish": 7, "unseen": 4.5}, abs=1e-3)
    )
    assert by_name(report)["far.txt"]["body_plan"] == "fish"


def test_an_unreadable_manifest_is_a_warning(marrow, folders):
    (folders[0] / "manifest.json").write_text("[]", "utf-16")
    report = marrow.json(*flags(*folders), "--metrics", "skeleton")
    assert "manifest.json: not a JSON list in UTF-8" in report["warnings"][0]


def test_failures_are_counted_and_left_out_of_the_means(marrow, folders):
    (folders[1] / "exact_rig.txt").unlink()
    (folders[1] / "far_rig.txt").write_text("joints j0 here\n")
    report = marrow.json(*flags(*folders), code=1)
    assert "0 rigs in" in by_name(report)["exact.txt"]["error"]["message"]
    assert "far_rig.txt" in by_name(report)["far.txt"]["error"]["message"]
    assert report["overall"]["failed"] == 2
    assert report["overall"]["metrics"]["j2j"] == pytest.approx(2, abs=1e-3)


def test_two_predictions_for_one_model_are_not_guessed_between(marrow, folders, rigged):
    shutil.copy(rigged, folders[1] / "near.glb")
    shutil.copy(rigged, folders[1] / "near.vrm")
    report = marrow.json(*flags(*folders), code=1)
    assert "2 rigs in" in by_name(report)["near.txt"]["error"]["message"]


def test_scores_weights_that_marrow_made_for_the_artists_skeleton(marrow, tmp_path):
    mesh = write_bar(tmp_path / "rigs", "bar")
    made = tmp_path / "bar.glb"
    marrow("skin", mesh, "--skeleton", mesh.with_suffix(".txt"), "-o", made)
    metrics = marrow.json(*flags(mesh, made), "--metrics", "skin")["overall"]["metrics"]
    assert set(metrics) == {"stretch", "l1", "precision", "recall", "deform"}
    assert 0 < metrics["l1"] < 1


def test_refusals_name_the_cause(marrow, folders, figure, rigged, tmp_path):
    (tmp_path / "empty").mkdir()
    bare = shapes.write_obj(tmp_path / "bare.obj", *shapes.person())
    assert "--predicted" in marrow.refuses("eval", "--truth", rigged, code=2)
    assert "--truth" in marrow.refuses("eval", rigged, code=2)
    assert "no such file" in marrow.refuses(*flags(rigged, tmp_path / "absent"))
    assert "holds no rigs" in marrow.refuses(*flags(tmp_path / "empty", folders[1]))
    assert "two files or two folders" in marrow.refuses(*flags(folders[0], rigged))
    assert "as bare.txt" in marrow.refuses(*flags(bare, rigged))
    assert "figure.glb: it has no skeleton" in marrow.refuses(*flags(figure, rigged))
    assert "figure.glb: it has no skeleton" in marrow.refuses(*flags(rigged, figure))


@pytest.mark.slow
def test_agrees_with_an_independent_scorer(marrow, shared, tmp_path):
    pytest.importorskip("scipy")
    truth, out = tmp_path / "truth", tmp_path / "out"
    truth.mkdir()
    shutil.copy(shared / "corpus/train/q_farm--cow.glb", truth)
    marrow("rig", truth, "-o", out)
    script = [sys.executable, "-B", shared / "tools/rigscore.py", "rig", truth, out]
    subprocess.run([*script, "--json", tmp_path / "theirs.json"], check=True, capture_output=True)
    theirs = json.loads((tmp_path / "theirs.json").read_text())["summary"]["all"]
    ours = marrow.json(*flags(truth, out))["overall"]["metrics"]
    for name in ("j2j", "j2b", "b2b", "matched", "joints", "idle"):
        assert ours[name] == pytest.approx(theirs[name], abs=0.01), name
    assert ours["outside"] == pytest.approx(theirs["outside"], abs=1.5)
    for name in ("pose", "stretch"):  # Each draws its own random poses.
        assert ours[name] == pytest.approx(theirs[name], rel=0.3), name
