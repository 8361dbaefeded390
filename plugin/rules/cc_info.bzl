"""All that the rules take from rules_cc. szbisect replaces this file where Bazel has CcInfo built in."""

load("@rules_cc//cc/common:cc_info.bzl", _CcInfo = "CcInfo")

visibility("private")

CcInfo = _CcInfo
