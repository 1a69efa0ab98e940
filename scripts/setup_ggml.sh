#!/bin/sh
# Installs conda-forge's ggml, with its Vulkan back end and a software GPU for the tests, into a
# folder of its own.
#
#   scripts/setup_ggml.sh FOLDER
set -eu
folder=$1

command -v micromamba >/dev/null 2>&1 || {
    echo "This needs micromamba. If ggml is installed already, add GGML=ITS_PREFIX to make." >&2
    exit 1
}
# It is packaged inside llama.cpp, whose other parts would bring in MKL.
echo "Installing into $folder with micromamba: llama.cpp libvulkan-loader"
micromamba create --yes --quiet --no-deps --prefix "$(pwd)/$folder" --channel conda-forge \
    llama.cpp=9222 libvulkan-loader
# Debian 12's lavapipe corrupts the heap when ggml gives it a graph in several parts.
echo "Installing into $folder/lavapipe with micromamba: mesa-lavapipe"
micromamba create --yes --quiet --prefix "$(pwd)/$folder/lavapipe" --channel conda-forge \
    mesa-lavapipe=26.2
