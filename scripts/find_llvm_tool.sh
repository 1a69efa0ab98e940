#!/bin/sh
# Prints the path of version 14 of an LLVM tool where there is one, else the tool's plain name.
for candidate in "$1-14" /opt/homebrew/opt/llvm@14/bin/"$1" /usr/local/opt/llvm@14/bin/"$1"; do
    command -v "$candidate" && exit
done
echo "$1"
