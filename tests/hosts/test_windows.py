"""src/core, built for Windows with mingw-w64, passes its unit tests under Wine."""

import os
import shutil
import subprocess

import pytest

from command import REPOSITORY

COMPILER = "x86_64-w64-mingw32-gcc"


@pytest.mark.skipif(not (shutil.which(COMPILER) and shutil.which("wine")), reason="needs Wine")
def test_the_core_under_wine(tmp_path):
    program, work = tmp_path / "test_os.exe", tmp_path / "répertoire 狐"
    sources = [*REPOSITORY.glob("src/core/**/*.c"), "tests/unit/test_os.c"]
    flags = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-static"]
    folders = ["-Iinclude", "-Isrc", "-Itests/hosts/windows"]
    words = [COMPILER, *flags, *folders, *sources, "-o", program]
    subprocess.run(words, cwd=REPOSITORY, check=True)

    environment = os.environ | {
        "WINEPREFIX": str(tmp_path / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # No downloads, and no menus.
        "LC_ALL": "C.UTF-8",
    }
    work.mkdir()
    with (tmp_path / "log").open("w") as log:  # Wine's own processes would keep a pipe open.
        there = {"cwd": work, "env": environment, "stdout": log, "stderr": log, "check": False}
        try:
            code = subprocess.run(["wine", program], timeout=1500, **there).returncode
        finally:
            subprocess.run(["wineserver", "--kill"], **there)  # Only this prefix's.
    output = (tmp_path / "log").read_text()
    assert code == 0 and " passed." in output, output
    assert not os.listdir(work)
