#!/bin/sh
# usage: sh tests/conda.sh DIR SPEC...
# Installs conda-forge's packages SPEC, such as sqlite=3.37.0, into DIR, in place of those there.
# Their programs are then in DIR/bin.
set -eu

if [ $# -lt 2 ]; then
  echo 'usage: sh tests/conda.sh DIR SPEC...' >&2
  exit 2
fi
if ! command -v micromamba >/dev/null; then
  echo "tests/conda.sh: micromamba is not on PATH, and it is what installs $2 from conda-forge;" \
    'see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html' >&2
  exit 1
fi

# micromamba wants a full path, and a folder that is either absent or an environment.
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
[ -d "$prefix/conda-meta" ] || rmdir "$prefix"
shift
exec micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
