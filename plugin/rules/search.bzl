"""The sz_bisect rule."""

load(":providers.bzl", "SearchInfo")
load(":script.bzl", "executable_script", "shell_word")

visibility("//")

# Under `bazel run`, only the script's name says where its runfiles are.
_BISECT = """#!/bin/sh
case $0 in /*) self=$0 ;; *) self=$PWD/$0 ;; esac
export RUNFILES_DIR="$self.runfiles"
here=$RUNFILES_DIR/{workspace}
cd "${{BUILD_WORKING_DIRECTORY:-.}}" || exit 2
exec "$here"/{szbisect} -config=/dev/null -internal-manifest="$here"/{manifest} "$@"
"""

def _sz_bisect_impl(ctx):
    if SearchInfo not in ctx.attr.test:
        fail("test must be an sz_test, and %s is not one" % ctx.attr.test.label)
    search = ctx.attr.test[SearchInfo]
    text = _BISECT.format(
        workspace = shell_word(ctx.workspace_name),
        szbisect = shell_word(search.szbisect.executable.short_path),
        manifest = shell_word(search.manifest.short_path),
    )
    runfiles = ctx.runfiles([search.szbisect.executable], transitive_files = search.files).merge(search.runfiles)
    return [executable_script(ctx, text, runfiles)]

_sz_bisect = rule(
    implementation = _sz_bisect_impl,
    executable = True,
    attrs = {"test": attr.label(doc = "The sz_test to search.", mandatory = True)},
)

def sz_bisect(name, test, **kwargs):
    """Declares a target that searches a test when it is run.

    Args:
      name: the target's name.
      test: the sz_test to search.
      **kwargs: the attributes common to all rules. `args` are flags for szbisect.
    """
    kwargs.setdefault("testonly", True)
    _sz_bisect(name = name, test = test, **kwargs)
