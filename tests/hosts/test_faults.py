"""A failed allocation, a full disk or a kill, at every place where one can strike: see
tests/faults/inject.c. `make test-faults` also runs the cases that are marked as thorough."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import shapes
import showcase
from checkpoints import checkpoint, miniature_skeleton
from command import REPOSITORY
from glb import Glb, write_glb

thorough = pytest.mark.thorough
GEOMETRIC = "--engine geometric --up +y --forward +z"

# A command line; the one that made its earlier output; and that output.
CASES = {
    "merge": ("merge --source rig.glb --target in.glb", "--height 3", "out.glb"),
    "gltf": ("merge --source rig.glb --target in.glb", "--decimate 300", "out.gltf"),
    "neural": ("rig figure.glb", GEOMETRIC, "out.glb"),
    "geometric": (f"rig figure.obj {GEOMETRIC} --upright", "--height 3", "out.fbx"),
    "fbx": ("merge --source rig.fbx --target figure.glb --decimate 500", "--height 3", "out.glb"),
    "preview": ("preview rig.glb --panel-size 64", "--up +z", "out.png"),
    "animate": ("animate rig.glb --generate walk", "--generate idle", "out.glb"),
    "import": ("models import model.ckpt", "--precision f16", "models/unirig-skeleton.safetensors"),
}


@pytest.fixture(scope="module")
def inputs(marrow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_glb(folder / "figure.glb", *shapes.person())
    shapes.write_obj(folder / "figure.obj", *shapes.dog())
    showcase.write(folder / "in.glb")
    (folder / "model.ckpt").write_bytes(checkpoint(miniature_skeleton()))
    marrow("rig", "figure.glb", "-o", "rig.glb", "--skin-out", "rig.fbx", cwd=folder)
    return folder


def content(path):
    """What a reader gets from it, wherever a .gltf keeps its parts."""
    if not path.exists() or path.suffix != ".gltf":
        return path.exists() and path.read_bytes()
    glb = Glb.read(path)
    parts = [glb.uri_bytes(part.pop("uri")) for part in glb.json["buffers"] + glb.json["images"]]
    return glb.json, parts


@dataclass
class Trial:
    folder: Path
    status: int
    library: str
    frames: list

    @property
    def printed(self):
        text = self.folder.with_suffix(".txt")
        return text.read_text(errors="replace") if text.exists() else ""

    def describe(self, program):
        lookup = ["addr2line", "-f", "-e", program, *self.frames]
        names = subprocess.check_output(lookup, text=True).split("\n")[::2] if self.frames else []
        return f"{self.folder.name}, {self.library} {' '.join(names)}: {self.printed[-300:]!r}"


def judge(trial, fault, originals, output, earlier, wanted):
    """What is wrong with it, if anything."""
    if any((trial.folder / name).read_bytes() != data for name, data in originals.items()):
        return "an input changed"
    left = content(trial.folder / output)
    if trial.status == 0 and left != wanted:
        return "it succeeded with another result"
    if left not in (earlier, wanted):
        return "the output is neither the earlier nor the new one"
    # Other libraries may crash or leak for lack of memory; and the command's own texts just exit.
    ours = trial.library == "marrow" and "free some and try again" not in trial.printed
    if (ours or fault == "disk") and trial.status not in (0, 1):
        return f"it ended with {trial.status}"
    if (ours or fault == "disk") and "leaked" in trial.printed:
        return "it leaked"
    cause = {"memory": "out of memory", "disk": "space"}.get(fault)
    if (ours or fault == "disk") and trial.status == 1 and cause not in trial.printed:
        return "it named another cause"
    return None


def every_case(fault, quick):
    return [pytest.param(fault, case, marks=() if case in quick else thorough) for case in CASES]


@pytest.mark.parametrize(
    ("fault", "case"),
    every_case("kill", ["merge", "gltf"])
    + every_case("disk", ["gltf", "import"])
    + every_case("memory", ["gltf", "import"]),
)
def test_inputs_and_earlier_outputs_stay_whole(marrow, inputs, tmp_path_factory, fault, case):
    line, otherwise, output = CASES[case]
    # One thread, since the injector forks.
    words = [*line.split(), "--threads", "1", *([] if case == "import" else ["-o", output])]
    here, trials = tmp_path_factory.mktemp("here"), tmp_path_factory.mktemp("trials")
    originals = {word: (inputs / word).read_bytes() for word in words if (inputs / word).is_file()}
    for name, data in originals.items():
        (here / name).write_bytes(data)
    marrow(*words, *otherwise.split(), cwd=here, env={"MARROW_HOME": "."})
    earlier = content(here / output)
    injection = {
        "LD_PRELOAD": str(marrow.build / "libinject_faults.so"),
        "FAULT": fault,
        "FAULT_TRIALS": str(trials),
        "FAULT_SEEN": str(tmp_path_factory.getbasetemp() / "seen"),
    }
    unharmed = subprocess.run(
        [marrow.path, *words],
        cwd=here,
        env=os.environ | injection | {"MARROW_HOME": "."},
        capture_output=True,
        text=True,
        check=True,
    )
    wanted = content(here / output)
    assert wanted != earlier and "leaked" not in unharmed.stderr
    assert list(here.rglob(".marrow*")) == []

    rows = [row.split() for row in (trials / "log").read_text().splitlines()]
    wrong = []
    for name, status, library, *frames in rows:
        trial = Trial(trials / name, int(status), library, frames)
        if verdict := judge(trial, fault, originals, output, earlier, wanted):
            wrong.append(f"{verdict}: {trial.describe(marrow.path)}")
        else:
            shutil.rmtree(trial.folder)
    crashes = sum(int(row[1]) < 0 for row in rows) if fault == "memory" else 0
    print(f"{fault}, {case}: {len(rows)} trials, {crashes} crashes")
    assert any(row[1] != "0" for row in rows)
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("count", [8, pytest.param(1000, marks=thorough)])
def test_a_batch_leaks_nothing(marrow, inputs, tmp_path, count):
    """LeakSanitizer watches the batch and each of its processes, with few files to spare."""
    sources = ["figure.glb", "figure.obj", "in.glb", "rig.fbx"]
    (tmp_path / "in").mkdir()
    for i in range(count):
        source = inputs / sources[i % 4]
        data = source.read_bytes()
        (tmp_path / f"in/{i}{source.suffix}").write_bytes(data[:900] if i % 5 == 4 else data)
    watcher = subprocess.check_output(["cc", "-print-file-name=liblsan.so"], text=True).strip()
    line = f"ulimit -n 32 && LD_PRELOAD={watcher} exec $0 rig in -o out --jobs 2 --json"
    done = subprocess.run(
        ["sh", "-c", line, marrow.path],
        cwd=tmp_path,
        env=os.environ | {"LSAN_OPTIONS": f"log_path={tmp_path}/leak"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert [path.read_text() for path in tmp_path.glob("leak.*")] == []
    assert "LD_PRELOAD" not in done.stderr
    assert len(list(tmp_path.glob("out/*.glb"))) == count - count // 5
    assert (done.returncode, list(tmp_path.rglob(".marrow-*"))) == (1, [])


def rig_at_once(program, threads, rounds, folder, models):
    """The heap's bytes, the mappings and the open files after each round."""
    done = subprocess.run(
        [program, str(threads), str(rounds), folder, *models],
        env=os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return [[int(word) for word in line.split()] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("rounds", [4, pytest.param(25, marks=thorough)])
def test_a_host_program_does_not_grow(marrow, inputs, tmp_path, rounds):
    models = [inputs / "in.glb", inputs / "rig.fbx"]
    _, (heap, *handles), *_, (last_heap, *last_handles) = rig_at_once(
        marrow.build / "rig_at_once", 2, rounds, tmp_path, models
    )
    assert last_heap - heap < 4096
    assert last_handles[0] <= handles[0] + 4 and last_handles[1] == handles[1]


@pytest.mark.parametrize("build", ["", pytest.param("threads", marks=thorough)])
def test_eight_rigs_at_once(marrow, inputs, tmp_path, build):
    """build/threads has ThreadSanitizer."""
    models = [inputs / "in.glb", inputs / "rig.fbx", inputs / "figure.obj"]
    program = (REPOSITORY / "build" / build if build else marrow.build) / "rig_at_once"
    rig_at_once(program, 8, 1, tmp_path, models)
    for first in range(3):
        assert len({(tmp_path / f"{i}.glb").read_bytes() for i in range(first, 8, 3)}) == 1
