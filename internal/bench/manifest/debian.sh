#!/bin/bash
# debian.sh DIR source|binary PACKAGE TREE PREPARE: unpacks a Debian package, runs the shell command
# PREPARE in it, and moves it to DIR/TREE, unless that is there. A source may be named PACKAGE/RELEASE.
# The system's apt configuration is read, never changed.
set -euo pipefail
dir=$(realpath -m "$1") kind=$2 package=$3 tree=$4 prepare=$5
mkdir -p "$dir"/.apt/{lists/partial,cache/archives/partial,empty}
exec 9>"$dir/.apt/lock"
flock 9
[ -d "$dir/$tree" ] && exit
work=$(mktemp -d -p "$dir")
trap 'rm -rf "$work"' EXIT
cd "$work"

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  "$@" >log 2>&1 && return
  cat log >&2
  echo "$* failed" >&2
  exit 1
}

if [ "$kind" = binary ]; then
  quietly apt-get download "$package"
  dpkg -x ./*.deb tree
else
  apt=(apt-get -o "Dir::Etc::sourcelist=$dir/.apt/src.list" -o "Dir::Etc::sourceparts=$dir/.apt/empty"
    -o "Dir::State::lists=$dir/.apt/lists" -o "Dir::Cache=$dir/.apt/cache")
  IFS=/ read -r package release <<<"$package"
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Created-By: Packages' 'Origin: Debian' |
    sed -E '/-(security|updates|backports)$/d' |
    while read -r archive own; do echo "deb-src $archive ${release:-$own} main"; done |
    sort -u >"$dir/.apt/src.list"
  quietly "${apt[@]}" update
  quietly "${apt[@]}" source --download-only "$package"
  quietly dpkg-source -x ./*.dsc tree
fi
quietly env -C tree sh -c "$prepare"
mv tree "$dir/$tree"
