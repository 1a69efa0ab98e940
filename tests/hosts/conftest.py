"""The programs that Marrow is tested in. $BLENDER names the program, if it is not on the PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from command import REPOSITORY


@pytest.fixture(scope="session")
def hosts_python():
    """The Python that has requirements.txt."""
    path = REPOSITORY / "build/hosts/bin/python"
    assert path.exists(), f"{path} does not exist; `make test-hosts` makes it"
    return path


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """blender([function, argument, ...], ...) runs jobs of inside_blender.py in one Blender."""
    program = shutil.which(os.environ.get("BLENDER", "blender"))
    assert program, "Blender is not installed; `make test-hosts` installs it"

    def run(*jobs):
        folder = tmp_path_factory.mktemp("blender")
        jobs_file, results = folder / "jobs.json", folder / "results.json"
        jobs_file.write_text(json.dumps([[job[0], job[1:]] for job in jobs], default=str))
        script = Path(__file__).with_name("inside_blender.py")
        done = subprocess.run(
            [program, "-b", "--factory-startup", "-P", script, "--", jobs_file, results],
            # With another Python first on the PATH, Debian's Blender loses its NumPy.
            env={**os.environ, "PATH": os.defpath, "PYTHONPATH": ""},
            capture_output=True,
            timeout=900,
            check=False,
        )
        assert results.exists(), (done.stdout[-2000:], done.stderr[-2000:])
        answers = json.loads(results.read_text())
        failures = [
            f"{j}\n{a['error']}" for j, a in zip(jobs, answers, strict=True) if "error" in a
        ]
        assert not failures, "\n".join(failures)
        return [answer["value"] for answer in answers]

    return run
