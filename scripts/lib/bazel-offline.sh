# shellcheck shell=bash
# Stand-ins for everything that Bazel 7 would download to build this project. Source it after setup.sh.
#
# rules_go and gazelle are the real ones, which are also Go modules. Skylib is Debian's, and
# platforms the copy inside Bazel. The rest only forward to Bazel's native rules, or are empty.

RULES_GO=github.com/bazelbuild/rules_go@v0.65.0
GAZELLE=github.com/bazelbuild/bazel-gazelle@v0.54.0
GAZELLE_V2=github.com/bazel-contrib/bazel-gazelle/v2@v2.0.0-3

# make_stand_ins DIR INSTALL_BASE: fills DIR/repos, and writes DIR/bazelrc to use them.
make_stand_ins() (
  say "assembling the repositories that Bazel needs in $1"
  mkdir -p "$1/repos" "$1/empty-registry"
  cd "$1/repos" || exit
  add_go_rules
  add_skylib
  add_platforms "$2"
  add_forwarders "$2"
  # Bazel refuses to override a module that nothing needs, and every workspace needs zlib.
  printf 'bazel_dep(name = "%s")\n' gazelle rules_go >>zlib/MODULE.bazel
  print_bazelrc "$1" >"$1/bazelrc"
)

# make_empty_stand_ins DIR INSTALL_BASE: the same for Bazel 9, which has no native rules to forward to.
# With these there is neither Go nor cc_library: only our own rules work, with installed commands.
make_empty_stand_ins() (
  mkdir -p "$1/repos" "$1/empty-registry"
  cd "$1/repos" || exit
  for name in gazelle rules_go $(sed -n '/repo_name = None/d; s/^bazel_dep(name = "\([^"]*\)".*/\1/p' "$2/embedded_tools/MODULE.bazel"); do
    [ "$name" = platforms ] || declare_module "$name"
  done
  add_platforms "$2"
  printf 'bazel_dep(name = "%s")\n' gazelle rules_go >>zlib/MODULE.bazel
  inert license | put rules_license/rules/license.bzl
  echo 'CcInfo = provider()' | put rules_cc/cc/common/cc_info.bzl
  printf 'def sh_binary(name, srcs, **_):\n    native.filegroup(name = name, srcs = srcs)\n' | put rules_shell/shell/sh_binary.bzl
  { print_bazelrc "$1" | grep -v -e hermetic_tmp -e override_repository; echo 'common --incompatible_autoload_externally='; } >"$1/bazelrc"
)

# download_go_modules DIR STAND_INS: fills the module cache, which Bazel then reads as its proxy.
download_go_modules() {
  local shared
  go -C "$ROOT" mod download
  # With bzlmod, rules_go may raise the version of a module that we both use.
  mapfile -t shared < <(awk '/^\t/ { if (NR == FNR) ours[$1]; else if ($1 in ours) print $1 "@" $2 }' \
    "$ROOT/go.mod" "$2/repos/rules_go/go.mod")
  go -C / mod download "${shared[@]}"
  mkdir "$1"
}

# put FILE: writes standard input to a file in a package of its own.
put() {
  mkdir -p "${1%/*}"
  touch "${1%/*}/BUILD"
  cat >"$1"
}

# declare_module NAME [LINE]...
declare_module() {
  mkdir -p "$1"
  touch "$1/WORKSPACE"
  printf '%s\n' "module(name = \"$1\")" "${@:2}" >"$1/MODULE.bazel"
}

# forward FILE RULE...: defines each rule as the native one.
forward() {
  local rule
  for rule in "${@:2}"; do printf 'def %s(**kw):\n    native.%s(**kw)\n' "$rule" "$rule"; done | put "$1"
}

# inert RULE: prints a rule that declares a target and does nothing.
inert() {
  printf 'def %s(name, visibility = None, **_):\n' "$1"
  echo '    native.filegroup(name = name, visibility = visibility, applicable_licenses = [])'
}

copy_go_module() {
  go -C / mod download "$1"
  cp -r --no-preserve=mode "$(go env GOMODCACHE)/$1" "$2"
}

add_go_rules() {
  copy_go_module "$RULES_GO" rules_go
  copy_go_module "$GAZELLE" gazelle
  copy_go_module "$GAZELLE_V2" gazelle/v2 # a nested module, so a zip of its own
  touch gazelle/v2/go.sum
  find . \( -name '*.sh' -o -name '*.bash' \) -exec chmod +x {} + # module zips drop the x bit
  # Bazel builds these three, from modules that must be in the cache by then.
  GOFLAGS='' go -C gazelle list -deps ./v2/cmd/gazelle ./cmd/fetch_repo ./cmd/generate_repo_config >/dev/null
  # A workspace that names no Go SDK gets the installed one, instead of a download.
  sed -i 's/^go_sdk.from_file($/go_sdk.host(/; /^    go_mod = /d' rules_go/MODULE.bazel
  sed -i 's/fail("go_sdk.host: cannot be used in non-root.*/pass/' rules_go/go/private/extensions.bzl
}

add_skylib() {
  have apt-get || die "offline Bazel needs Debian's bazel-skylib; elsewhere set SZ_BAZEL_ONLINE=1"
  need_packages bazel-skylib
  cp -r /usr/share/bazel/tools/skylib bazel_skylib
  declare_module bazel_skylib
  # rules_go sets `scope` on build settings, which Debian's version predates.
  sed -i -e 's/^    attrs = {$/&"scope": attr.string(),/' \
    -e 's/^    implementation = _impl,$/& attrs = {"scope": attr.string()},/' bazel_skylib/rules/common_settings.bzl
}

add_platforms() {
  cp -r --no-preserve=mode "$1/platforms" platforms
  touch platforms/LICENSE
  declare_module platforms 'bazel_dep(name = "rules_license")' \
    'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")'
  echo 'constraint_value(name = "loongarch64", constraint_setting = ":cpu")' >>platforms/cpu/BUILD
}

add_forwarders() {
  local name
  for name in apple_support bazel_features buildozer package_metadata protobuf rules_cc rules_java \
    rules_license rules_proto rules_python rules_shell zlib; do
    declare_module "$name"
  done

  forward rules_cc/cc/defs.bzl cc_{library,binary,test,import,toolchain,toolchain_suite,proto_library}
  for name in cc_{library,binary,test}; do forward "rules_cc/cc/$name.bzl" "$name"; done
  echo 'builtin = struct(cc_common = cc_common, CcInfo = CcInfo)' | put rules_cc/cc/builtin.bzl
  printf 'load("//cc:builtin.bzl", "builtin")\ncc_common = builtin.cc_common\n' | put rules_cc/cc/common/cc_common.bzl
  printf 'load("//cc:builtin.bzl", "builtin")\nCcInfo = builtin.CcInfo\n' | put rules_cc/cc/common/cc_info.bzl
  put rules_cc/cc/action_names.bzl <"$1/embedded_tools/tools/build_defs/cc/action_names.bzl"
  put rules_cc/cc/find_cc_toolchain.bzl <<'BZL'
load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
find_cc_toolchain = find_cpp_toolchain
use_cc_toolchain = use_cpp_toolchain
BZL

  for name in sh_{binary,test}; do forward "rules_shell/shell/$name.bzl" "$name"; done
  forward rules_python/python/defs.bzl py_{binary,library,test}
  inert py_runtime_pair >>rules_python/python/defs.bzl
  forward protobuf/bazel/proto_library.bzl proto_library
  forward rules_proto/proto/defs.bzl proto_library
  for name in license package_info; do inert "$name" | put "rules_license/rules/$name.bzl"; done
  inert package_metadata | put package_metadata/rules/package_metadata.bzl
  echo 'PackageMetadataInfo = provider()' | put package_metadata/providers/package_metadata_info.bzl
  put bazel_features/features.bzl <<'BZL'
bazel_features = struct(
    external_deps = struct(extension_metadata_has_reproducible = True, is_bzlmod_enabled = True),
    rules = struct(instrumented_files_info_has_baseline_coverage_files = False),
)
BZL
}

print_bazelrc() {
  local module repository
  echo "common --repository_disable_download --lockfile_mode=off '--registry=file://${1// /%20}/empty-registry'"
  echo "common --repo_env=GOSUMDB=off --repo_env=GO_REPOSITORY_USE_HOST_CACHE=1"
  echo "common '--repo_env=GOPROXY=file://$(go env GOMODCACHE)/cache/download'"
  # A private /tmp would hide a repository that is checked out there from the sandbox.
  echo "build --noincompatible_sandbox_hermetic_tmp"
  # Where /tmp is private all the same, Bazel's own scripts may be in it.
  case $TOOLS in /tmp/*) echo "build '--sandbox_add_mount_pair=$TOOLS'" ;; esac
  for module in *; do
    case $module in
      rules_go) repository=io_bazel_rules_go ;;
      gazelle) repository=bazel_gazelle ;;
      protobuf) repository=com_google_protobuf ;;
      *) repository=$module ;;
    esac
    echo "common '--override_module=$module=$PWD/$module'"
    echo "common '--override_repository=$repository=$PWD/$module'"
  done
}
