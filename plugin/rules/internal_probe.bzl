"""The probes that `szbisect -bazel` declares. This is for no other use, and changes with any release."""

load(":providers.bzl", "SearchInfo")
load(":script.bzl", "executable_script", "shell_word")

visibility("public")  # szbisect's package is in the user's repository, which visibility() cannot name

def _internal_probe_test_impl(ctx):
    search = ctx.attr.test[SearchInfo]
    szbuild = search.szbuild.executable
    text = '#!/bin/sh\nexec ./%s -internal-probe %s "$@"\n' % (shell_word(szbuild.short_path), shell_word(ctx.file.order.short_path))
    return [executable_script(ctx, text, ctx.runfiles([szbuild, ctx.file.order] + ctx.files.data).merge(search.runfiles)), search.environment]

internal_probe_test = rule(
    implementation = _internal_probe_test_impl,
    test = True,
    attrs = {"data": attr.label_list(allow_files = True), "order": attr.label(allow_single_file = True), "test": attr.label(providers = [SearchInfo])},
)
