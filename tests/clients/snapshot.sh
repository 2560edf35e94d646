#!/bin/sh
# usage: sh tests/clients/snapshot.sh DIR
# Commits the working tree, less what git ignores, to a new repository in DIR, on the branch main.
# An install from DIR's URL then gets what a clone would, with the edits that are under test.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
git init --quiet --initial-branch=main "$1"
git -C "$1" --work-tree="$root" add --all
# With a fixed date the same files give the same commit, so caches serve a second run.
GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z \
  git -C "$1" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
  commit --quiet --no-verify --message=Snapshot
git -C "$1" reset --quiet --hard
