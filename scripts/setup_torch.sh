#!/bin/sh
# Installs PyTorch, and what its tests need, into a folder of its own.
#
#   scripts/setup_torch.sh FOLDER
set -eu
folder=$1

if command -v micromamba >/dev/null 2>&1; then
    # A small build for the processor alone, where pip's takes several gigabytes.
    echo "Installing into $folder with micromamba: pytorch-cpu numpy scipy safetensors pillow pytest"
    micromamba create --yes --quiet --prefix "$(pwd)/$folder" --channel conda-forge \
        pytorch-cpu numpy scipy safetensors pillow pytest
else
    echo "Installing into $folder with pip: torch numpy scipy safetensors pillow pytest"
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check \
        "torch>=2.1" numpy scipy "safetensors>=0.4" pillow "pytest>=8"
fi
