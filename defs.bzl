"""The public rules. See docs/bazel.md."""

load("//plugin/rules:binary.bzl", _sz_binary = "sz_binary")

sz_binary = _sz_binary
