"""UniRig's networks with weights from a formula, and their test vectors."""

import json
import subprocess
from pathlib import Path

import numpy as np

NETWORKS = ("skeleton", "skin")
EXACT = ("enc.fps", "pt.cell", "pt.code", "pt.order", "pt.nbr3", "pt.nbr5")
TINY_CASES = ("skeleton-tiny", "skin-tiny", "skin-tiny-shared", "skin-tiny-short")


def write_checkpoint(build, network, size, folder):
    path = Path(folder) / f"{network}.safetensors"
    subprocess.run([build / "unirig_formula", network, size, path], check=True)
    return path


def import_miniatures(marrow, home, precision):
    for network in NETWORKS:
        checkpoint = write_checkpoint(marrow.build, network, "miniature", home)
        marrow("models", "import", checkpoint, "--precision", precision, env={"MARROW_HOME": home})
    return home


def model_in(home, network):
    return Path(home) / "models" / f"unirig-{network}.safetensors"


def run_vectors(build, home, vectors, case, backend="cpu", searches=True, env=None):
    """{"differences": {result: largest}, "searches": [(found, expected)]} for one file."""
    network, size = case.split("-")[:2]
    words = [model_in(home, network), backend, vectors / f"{case}.safetensors"]
    expected = []
    if network == "skeleton" and searches:
        words += [vectors / "generate.json", size]
        expected = json.loads((vectors / "generate.json").read_text())[size]
    report = json.loads(subprocess.check_output([build / "unirig_vectors", *words], env=env))
    return report | {"searches": list(zip(report.get("searches", []), expected, strict=True))}


def faults(report, tolerance):
    """What is beyond the tolerance, in words."""
    found = [
        f"{name} differs by {difference}"
        for name, difference in report["differences"].items()
        if difference is None or difference > (0 if name in EXACT else tolerance)
    ]
    for search, expected in report["searches"]:
        if (
            search["tokens"] != expected["tokens"]
            or search["steps"] != expected.get("steps", search["steps"])
            or abs(search["score"] - expected.get("score", search["score"])) > 1e-3
        ):
            found.append(f"the search {expected['name']} gives {search}")
    return found


def map_tensors(path):
    """The float32 tensors of a safetensors file, which are read only when they are used."""
    data = np.memmap(path, mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    return {
        name: data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if name != "__metadata__"
    }
