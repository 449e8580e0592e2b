#!/bin/sh
# Run graphcomm with its caches in the temporary folder, the only one that need be writable.
set -eu
cache=${TMPDIR:-/tmp}/graphcomm
export NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR="$cache/kernels" MPLCONFIGDIR="$cache/matplotlib"

# numba reads a cache only from a folder that it can also write to.
if [ ! -d "$NUMBA_CACHE_DIR" ]; then
    { mkdir -p "$cache" && cp -R --no-preserve=mode "$(dirname "$0")/../kernels" "$cache/"; } 2>/dev/null ||
        echo "Warning: $cache is not writable, so kernels are compiled anew; mount a tmpfs on it" >&2
fi
exec graphcomm "$@"
