"""The public rules. See docs/reference/bazel-rules.md."""

load("//plugin/rules:binary.bzl", _sz_binary = "sz_binary", _sz_test = "sz_test")
load("//plugin/rules:search.bzl", _sz_bisect = "sz_bisect")
load("//plugin/rules:suite.bzl", _sz_suite = "sz_suite")

sz_binary = _sz_binary
sz_test = _sz_test
sz_bisect = _sz_bisect
sz_suite = _sz_suite
