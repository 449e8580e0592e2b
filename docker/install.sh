#!/bin/sh
# install.sh SOURCE PREFIX: put graphcomm, its compiled kernels and the image's scripts under PREFIX.
set -eu
source=$1 prefix=$2

python -m venv "$prefix"
"$prefix/bin/pip" install --no-cache-dir --no-compile "${source}[fast]"
install -m 755 "$source/docker/entrypoint.sh" "$source/docker/daily.sh" "$prefix/bin/"

# Caches are checked against the source's time of change, and an image layer keeps only whole seconds.
find "$prefix" -name '*.py' -exec touch -d 2020-01-01 {} +
"$prefix/bin/python" -m compileall -q -j 0 "$prefix/lib" >/dev/null || true # Some packages ship templates.

# Generic code, since the image will run on other processors than it is built on.
NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR="$prefix/kernels" "$prefix/bin/python" "$source/docker/compile_kernels.py"
chmod -R a+rX "$prefix"
