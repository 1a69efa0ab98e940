"""A file past a limit is refused by name, in little memory."""

import re

import pytest

import oversized


@pytest.mark.parametrize("name", oversized.FILES)
def test_the_limit_is_named(marrow, tmp_path, name):
    write, limit = oversized.FILES[name]
    write(tmp_path / name)
    cap = None if marrow.sanitized else oversized.cap_memory  # ASan reserves terabytes.
    error = marrow.json("rig", name, code=1, cwd=tmp_path, preexec_fn=cap)["error"]
    assert error["code"] == "over_limit", error
    assert name in error["message"] and re.search(limit, error["message"])
    assert [path.name for path in tmp_path.iterdir()] == [name]
