#!/bin/sh
# daily.sh HH:MM COMMAND...: run a command now, and then every day at that time (UTC).
set -eu
at=$(date -u -d "1970-01-01 $1" +%s)
shift

# The command runs in the background, since a shell does not act on a signal while it waits in the foreground.
trap 'kill "$!" 2>/dev/null || true; wait; exit 143' TERM INT
while true; do
    "$@" &
    wait "$!" || echo "The job ended with exit code $?" >&2
    sleep $((86400 - ($(date +%s) - at) % 86400)) &
    wait "$!"
done
