"""Scores the command against artists' rigs: whole rigs, whole rigs of damaged meshes, and weights.

Other arguments go to rigscore.py, such as `--every 5` or `--each`. The rigs and every model's
figures are left in build/score. Exits with 1 if any model failed or has a fault.
"""

import json
import shlex
import subprocess
import sys

from harness import MARROW, REPOSITORY, SHARED, require_shared

RIG = "rig {mesh} -o {out}"
SKIN = "skin {mesh} --skeleton {skeleton} -o {out}"
RUNS = {"rig": (["rig"], RIG), "rough": (["rig", "--rough"], RIG), "skin": (["skin"], SKIN)}


def count_bad_models(name: str) -> int:
    task, line = RUNS[name]
    folder = REPOSITORY / "build/score" / name
    figures = folder.with_suffix(".json")
    print(f"\n{name}", flush=True)
    tool = [sys.executable, "-B", str(SHARED / "tools/rigscore.py"), *task]
    places = [str(SHARED / "corpus/dev"), str(folder), "--json", str(figures)]
    command = f"{shlex.quote(str(MARROW))} {line}"
    subprocess.run([*tool, *places, "--run", command, *sys.argv[1:]], check=True)
    summary = json.loads(figures.read_text())["summary"]["all"]
    return int(summary["failed"] + summary["faulty"])


def main() -> int:
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__)
        return 0
    require_shared()
    return int(sum(map(count_bad_models, RUNS)) > 0)


if __name__ == "__main__":
    sys.exit(main())
