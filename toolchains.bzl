"""The public rules for toolchains. They load no other repository. See docs/reference/bazel-toolchains.md."""

load("//plugin/rules:repositories.bzl", _sz_installed_toolchain = "sz_installed_toolchain", _sz_register_toolchains = "sz_register_toolchains")
load("//plugin/rules:toolchain.bzl", _sz_toolchain = "sz_toolchain")

sz_toolchain = _sz_toolchain
sz_installed_toolchain = _sz_installed_toolchain
sz_register_toolchains = _sz_register_toolchains
