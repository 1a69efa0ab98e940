"""The project's own scripts. Package managers are stand-ins that only record their arguments."""

import shutil
import subprocess
import sys

import pytest

from command import REPOSITORY

pytestmark = pytest.mark.plain_build


@pytest.mark.parametrize(
    ("source", "header", "allowed"),
    [
        ("src/skin/a.c", "shape/shape.h", True),
        ("src/rig/a.c", "shape/shape.h", False),
        ("src/rig/a.c", "../shape/shape.h", False),
        ("cli/a.c", "shape/shape.h", False),
        ("src/unlisted/a.c", "stdio.h", False),
        ("src/core/posix/a.c", "unistd.h", True),
        ("src/skin/a.c", "sys/stat.h", False),
    ],
)
def test_the_include_check(tmp_path, source, header, allowed):
    for name, text in {"src/shape/shape.h": "", source: f'#include "{header}"\n'}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    script = REPOSITORY / "scripts/check_includes.py"
    done = subprocess.run([sys.executable, script, tmp_path], capture_output=True, text=True)
    assert (done.returncode, source in done.stdout) == ((0, False) if allowed else (1, True))


# Each stand-in knows every package but the one for JSON.
MANAGERS = {
    "apt-get": {
        "apt-get": 'echo "apt-get $*"',
        "apt-cache": "true",
        "dpkg-query": 'case "$*" in *json*) exit 1;; esac; echo installed',
    },
    "dnf": {"dnf": 'echo "dnf $*"', "rpm": 'case "$*" in *json*) exit 1;; esac'},
    "brew": {"brew": 'case "$*" in list*json*) exit 1;; install*) echo "brew $*";; esac'},
}


@pytest.mark.parametrize(
    ("manager", "package"),
    [("apt-get", "libjson-c-dev"), ("dnf", "json-c-devel"), ("brew", "json-c")],
)
def test_setup_names_and_installs_only_what_is_missing(tmp_path, manager, package):
    for name, body in (MANAGERS[manager] | {"id": "echo 0"}).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    for tool in ("grep", "env"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    words = [REPOSITORY / "scripts/setup.sh", "build", "test"]
    lines = subprocess.check_output(words, env={"PATH": str(tmp_path)}, text=True).splitlines()
    assert lines[0].split() == ["Installing", "with", f"{manager}:", package]
    assert lines[-1].startswith(f"{manager} install") and lines[-1].endswith(f" {package}")
