#!/bin/sh
# Usage: isolated.sh AGENTS_FOLDER PYTHON [PYTEST_ARGUMENT...]
# Runs pytest with an empty environment, in a network namespace that has only loopback.
set -eu
agents=$(realpath "$1")
python=$2
shift 2
scratch=$(mktemp -d /var/tmp/boundtui-agents.XXXXXX) # not under /tmp, which Codex treats as writable
trap 'rm -rf "$scratch"' EXIT
path=$agents/codex/node_modules/.bin:$agents/gemini/node_modules/.bin:$(dirname "$(command -v node)")
as_root=
[ "$(id -u)" = 0 ] || as_root=--map-root-user

unshare --net $as_root env -i HOME="$scratch" PATH="$path:/usr/bin:/bin:/usr/sbin:/sbin" LANG=C.UTF-8 \
    sh -c 'ip link set lo up && exec "$@"' sh "$python" -m pytest --basetemp "$scratch/tests" "$@"
