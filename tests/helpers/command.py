"""Runs the marrow command and checks its exit code."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

# A sanitizer's finding must not pass for the exit code of bad input.
SANITIZER_SETTINGS = {
    "ASAN_OPTIONS": "exitcode=99:allocator_may_return_null=1",
    "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1",
}


def snapshot(folder):
    """Every name in and under a folder, with the bytes of each file."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@dataclass
class Command:
    path: Path

    @staticmethod
    def find():
        path = Path(os.environ.get("MARROW", REPOSITORY / "build/test/marrow")).resolve()
        if not path.is_file():
            pytest.exit(f"{path} does not exist; run `make test`, or set MARROW", returncode=2)
        return Command(path)

    @property
    def build(self):
        return self.path.parent

    @property
    def sanitized(self):
        return "MARROW_SANITIZE:BOOL=ON" in (self.build / "CMakeCache.txt").read_text()

    def start(self, *arguments, env=None, **options):
        """Returns the Popen. `env` adds to the environment."""
        return subprocess.Popen(
            [self.path, *(a if isinstance(a, bytes) else str(a) for a in arguments)],
            env={**os.environ, **SANITIZER_SETTINGS, **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
        )

    def __call__(self, *arguments, code=0, **options):
        """Runs to the end, and fails the test unless the exit code is `code` (None: any)."""
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=600)
            finally:
                process.kill()
        assert code in (None, process.returncode), f"exit {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def json(self, *arguments, **options):
        """Runs with --json and returns the parsed result."""
        return json.loads(self(*arguments, "--json", **options).stdout)

    def refuses(self, *arguments, code=1, **options):
        """Expects a failure with one line that is not a warning, and returns that line."""
        done = self(*arguments, code=code, **options)
        lines = [line for line in done.stderr.splitlines() if not line.startswith("warning: ")]
        assert len(lines) == 1, done.stderr
        assert done.stdout == ""
        return lines[0]
