#!/bin/bash
# Gradescope runs this once, as root and with a network, to build the image. All that is slow happens here.
set -euo pipefail
top=${AUTOGRADER:-/autograder}
umask 022

# The solutions, the hidden tests and the seed are for root alone.
chmod 700 "$top/source"

if ! command -v g++ >/dev/null || ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends g++ libseccomp2 python3 python3-venv
fi
python3 -m venv "$top/tools"
# The machine shows more cores than its memory can keep compiling.
CMAKE_BUILD_PARALLEL_LEVEL=2 "$top/tools/bin/pip" install --no-cache-dir "$top"/source/cudalab-*.tar.gz

# This fetches nvcc, and checks each reference.
export CUDALAB_CACHE="$top/tools/cache" CUDALAB_IMAGE=1
export PIP_CONSTRAINT="$top/source/constraints.txt" PIP_NO_CACHE_DIR=1
"$top/tools/bin/python" -I -m cudalab.publishing.gradescope.runner prepare "$top"
