"""The probes that `szbisect -bazel` declares. This is for no other use, and changes with any release."""

load(":providers.bzl", "SearchInfo")
load(":script.bzl", "executable_script", "shell_word")

visibility("public")  # szbisect's package is in the user's repository, which visibility() cannot name

_SCRIPT = """#!/bin/sh
exec ./{szbuild} -internal-probe {order} "$@"
"""

def _internal_probe_test_impl(ctx):
    search = ctx.attr.test[SearchInfo]
    szbuild = search.szbuild.executable
    text = _SCRIPT.format(
        szbuild = shell_word(szbuild.short_path),
        order = shell_word(ctx.file.order.short_path),
    )
    runfiles = ctx.runfiles([szbuild, ctx.file.order] + ctx.files.data).merge(search.runfiles)
    return [executable_script(ctx, text, runfiles), search.environment]

internal_probe_test = rule(
    implementation = _internal_probe_test_impl,
    test = True,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "order": attr.label(allow_single_file = True),
        "test": attr.label(providers = [SearchInfo]),
    },
)
