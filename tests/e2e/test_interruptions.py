"""Crashes, hangs, Ctrl-C and kill -9. Only processes that a test started get signals."""

import contextlib
import json
import os
import signal
import time
from pathlib import Path

import pytest

import shapes
from glb import write_glb

NAMES = ["a.glb", "b.glb", "c.glb"]


@pytest.fixture
def line(tmp_path):
    """The arguments of a batch of three files, done in order."""
    for name in NAMES:
        write_glb(tmp_path / "in" / name, *shapes.person())
    return ("rig", tmp_path / "in", "-o", tmp_path / "out", "--jobs", 1, "--threads", 1)


def wait_for(find, process):
    while not (found := find()):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.001)
    return found


def child_of(process, name):
    """The id of the batch's child that works on `name`, if there is one now."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    if not children.exists():
        pytest.skip("needs Linux's /proc to find a child process")
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for child in children.read_text().split():
            if name.encode() in Path(f"/proc/{child}/cmdline").read_bytes():
                return int(child)
    return None


def statuses(result):
    return [row["status"] for row in result["files"]]


def leftovers(folder):
    return list(folder.rglob(".marrow-*"))


def test_a_crash_costs_only_that_file(marrow, line):
    with marrow.start(*line, "--json") as batch:
        os.kill(wait_for(lambda: child_of(batch, "b.glb"), batch), signal.SIGKILL)
        result = json.loads(batch.communicate()[0])
    assert (batch.returncode, statuses(result)) == (1, ["done", "failed", "done"])
    assert result["files"][1]["error"]["code"] == "crashed"
    assert statuses(marrow.json(*line)) == ["up_to_date", "done", "up_to_date"]


@pytest.mark.plain_build
def test_a_hang_costs_only_that_file(marrow, line):
    with marrow.start(*line, "--json", "--timeout", 8) as batch:
        os.kill(wait_for(lambda: child_of(batch, "a.glb"), batch), signal.SIGSTOP)
        result = json.loads(batch.communicate()[0])
    assert (batch.returncode, statuses(result)) == (1, ["failed", "done", "done"])
    assert result["files"][0]["error"]["code"] == "timed_out"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
@pytest.mark.slow
def test_the_same_command_carries_on(marrow, line, tmp_path, rigged, stop):
    out = tmp_path / "out"
    with marrow.start(*line, start_new_session=True) as batch:
        os.kill(wait_for(lambda: child_of(batch, "b.glb"), batch), signal.SIGSTOP)
        os.killpg(batch.pid, stop)
        errors = batch.communicate()[1]
    assert batch.returncode == -stop
    if stop == signal.SIGINT:
        assert "carries on" in errors and leftovers(out) == []
        report = json.loads((out / "marrow-report.json").read_text())
        assert statuses(report) == ["done", "pending", "pending"]
    for folder in (out, out / ".marrow"):
        (folder / ".marrow-scratch-abcdef").mkdir()
        (folder / ".marrow-scratch-abcdef/b.glb").write_text("half a file")

    assert statuses(marrow.json(*line)) == ["up_to_date", "done", "done"]
    assert {(out / name).read_bytes() for name in NAMES} == {rigged.read_bytes()}
    assert leftovers(out) == []


def start_drawing(marrow, rigged):
    """Starts a slow preview, and returns once it is writing."""
    process = marrow.start("preview", rigged, "--format", "gif", "--panel-size", 1024)
    wait_for(lambda: leftovers(rigged.parent), process)
    time.sleep(0.05)  # The folder is locked just after it appears.
    return process


def test_ctrl_c_while_writing_leaves_nothing(marrow, rigged):
    with start_drawing(marrow, rigged) as process:
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == -signal.SIGINT
    assert list(rigged.parent.iterdir()) == [rigged]


def test_only_a_dead_writers_files_are_cleared(marrow, rigged):
    with start_drawing(marrow, rigged) as process:
        try:
            process.send_signal(signal.SIGSTOP)
            marrow("preview", rigged, "--panel-size", 64)
            kept = leftovers(rigged.parent)
        finally:
            process.kill()
    marrow("preview", rigged, "--panel-size", 64)
    assert (len(kept), leftovers(rigged.parent)) == (1, [])
