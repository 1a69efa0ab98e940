#!/bin/sh
# Builds the Python wheel, with the libraries that it needs inside it. Run it in the repository's root.
#
#   scripts/make_wheel.sh FOLDER
set -eu
tools=$(pwd)/build/wheel-tools
python3 -m venv "$tools"
export PATH="$tools/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet auditwheel patchelf
rm -rf build/wheel-plain
pip wheel --quiet --no-deps --wheel-dir build/wheel-plain .
auditwheel repair --wheel-dir "$1" build/wheel-plain/*.whl
