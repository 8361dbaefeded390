# shellcheck shell=bash
# What the scripts share: where things are, and how to install what is missing. Source it.

# The Debian packages that the tests need. Add to this list, and no test has to skip.
TEST_PACKAGES=(
  clang-14 llvm-14 clang-19 llvm-19 llvm-19-dev clang-22 llvm-22 lld-19 mold
  g++ gfortran cmake make meson automake libtool ccache procps dpkg-dev tcl gdb cvise gdb-multiarch
  binutils libclang-rt-19-dev libclang-rt-22-dev libomp-19-dev
  csmith libcsmith-dev xz-utils googletest libgtest-dev
  {libc6-dev,libgcc-12-dev,libstdc++-12-dev}-{i386,arm64,armhf,mipsel}-cross
  g++-12-{i686,aarch64,mipsel}-linux-gnu g++-12-arm-linux-gnueabihf qemu-user
)

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# Downloaded tools live outside the checkout, so that all checkouts share them.
TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/sz-tools

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "$*"; exit 2; }
have() { command -v "$1" >/dev/null; }

need_go() {
  have go || die "install Go $(sed -n 's/^go //p' "$ROOT/go.mod") or later, and put it on PATH"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages PACKAGE...: installs those that are missing, and says so first.
need_packages() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} != 0 ] || return 0
  have apt-get || die "this is not Debian; install your system's equivalents of: ${missing[*]}"
  [ "$(id -u)" = 0 ] || have sudo || die "have root run: apt-get install ${missing[*]}"
  say "installing with apt-get: ${missing[*]}"
  as_root apt-get -qq update >&2 || say "some package lists are stale; trying with those at hand"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qqy -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt-get failed; install these, or your system's equivalents: ${missing[*]}"
}

# need_test_packages: other systems name packages otherwise, so there the tests tell what is missing.
need_test_packages() {
  if have apt-get; then
    need_packages "${TEST_PACKAGES[@]}"
    # The proofs download this one themselves, which needs the package lists.
    apt-cache show gcc-12-source >/dev/null 2>&1 || as_root apt-get -qq update >&2
  else
    say "this is not Debian; the tests need your system's equivalents of: ${TEST_PACKAGES[*]}"
  fi
  need_rustc
}

# need_rustc: leaves a rustc whose bitcode the translator reads, and else installs one.
need_rustc() {
  rustc -vV 2>/dev/null | grep -Ex 'LLVM version: (1[4-9]|2[0-2])\..*' >/dev/null || need_conda rust 1.95.0
}

# need_canvaskit: lets node find CanvasKit, which is Skia as WebAssembly. Leaves any node as it is.
need_canvaskit() {
  local version=0.42.0
  local dir=$TOOLS/canvaskit-$version
  hash node npm 2>/dev/null || need_conda nodejs 20.19.5
  once "$dir" npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund "canvaskit-wasm@$version"
  export NODE_PATH=$dir/node_modules
}

# need_llvm: leaves any complete LLVM as it is, and else installs version 19.
need_llvm() {
  local llc suffix
  for llc in $(compgen -c llc | grep -Ex 'llc(-(1[4-9]|2[0-2]))?'); do
    suffix=${llc#llc}
    if hash {clang,clang++,llvm-as,llvm-dis}"$suffix" 2>/dev/null; then return; fi
  done
  need_packages clang-19 llvm-19 lld-19
}

# once DIR COMMAND...: runs the command that fills DIR, unless that has succeeded before.
# Other scripts that want the same directory wait.
once() {
  local dir=$1
  shift
  [ ! -e "$dir/.complete" ] || return 0
  mkdir -p "${dir%/*}"
  (
    flock 9
    [ ! -e "$dir/.complete" ] || exit 0
    rm -rf "$dir"
    "$@" >&2
    touch "$dir/.complete"
  ) 9>"$dir.lock"
}

# need_conda NAME VERSION: installs a program from conda-forge in $TOOLS/NAME-VERSION, first on PATH.
need_conda() {
  once "$TOOLS/$1-$2" install_conda "$@"
  PATH=$TOOLS/$1-$2/bin:$PATH
}

install_conda() {
  have micromamba || die "install micromamba, which fetches $1 $2 from conda-forge"
  say "installing $1 $2 from conda-forge in $TOOLS"
  micromamba create --quiet --yes --prefix "$TOOLS/$1-$2" --override-channels --channel conda-forge "$1=$2"
}

# need_go_tool PACKAGE VERSION: builds a Go command in $TOOLS, first on PATH.
need_go_tool() {
  local dir=$TOOLS/${1##*/}-$2
  need_go
  once "$dir" env GOBIN="$dir" go install "$1@$2"
  PATH=$dir:$PATH
}
