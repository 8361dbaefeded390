"""The linkstamps of an sz_binary's libraries, which the binary compiles, as a cc_binary does."""

load(":manifest.bzl", "label_text")
load(":providers.bzl", "SettingInfo")
load(":root.bzl", "ROOT")

visibility("private")

LINKSTAMP_ATTRS = {
    "_build_info": attr.label(default = "@bazel_tools//tools/build_defs/build_info:cc_build_info"),
    "_stamp": attr.label(default = Label(ROOT + ":internal_stamp")),
}

def find_linkstamps(ctx, headers):
    """Returns a list with a library's linkstamp, if it has one.

    Args:
      ctx: the context of an aspect that has LINKSTAMP_ATTRS.
      headers: a depset of the Files that the linkstamp may include.

    Returns:
      A list of structs, with the source, those headers, and the headers that define the build's information.
    """
    if ctx.rule.kind != "cc_library" or not ctx.rule.attr.linkstamp:
        return []
    groups = ctx.attr._build_info[OutputGroupInfo]
    redacted = groups.redacted_build_info_files
    return [struct(
        source = ctx.rule.files.linkstamp[0],
        headers = headers,
        for_test = redacted,
        for_binary = groups.non_redacted_build_info_files if ctx.attr._stamp[SettingInfo].value else redacted,
    )]

def linkstamp_flags(ctx, executable, build_info):
    """Returns the flags that only a linkstamp has, given a depset of the headers with the build's information."""
    macros = {
        "G3_BUILD_TARGET": '"%s"' % executable.path,
        "G3_TARGET_NAME": '"%s"' % label_text(ctx.label),
        "GPLATFORM": '"%s"' % ctx.var["TARGET_CPU"],
        "BUILD_COVERAGE_ENABLED": int(ctx.configuration.coverage_enabled),
    }
    includes = [flag for header in build_info.to_list() for flag in ["-include", header.path]]
    return ["-I."] + ["-D%s=%s" % macro for macro in macros.items()] + includes
