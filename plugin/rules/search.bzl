"""The rules behind a search: sz_bisect, and the probes that `szbisect -bazel` declares."""

load(":expand.bzl", "shell_word")
load(":providers.bzl", "SearchInfo")

visibility("public")  # szbisect's own package is in the user's repository

# Under `bazel run`, only the script's name says where its runfiles are.
_BISECT = """#!/bin/sh
case $0 in /*) self=$0 ;; *) self=$PWD/$0 ;; esac
export RUNFILES_DIR="$self.runfiles"
here=$RUNFILES_DIR/{workspace}
cd "${{BUILD_WORKING_DIRECTORY:-.}}" || exit 2
exec "$here"/{szbisect} -config=/dev/null -manifest="$here"/{manifest} "$@"
"""

def _script(ctx, text, runfiles):
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(script, text, is_executable = True)
    return DefaultInfo(executable = script, runfiles = runfiles)

def _sz_bisect_impl(ctx):
    search = ctx.attr.test[SearchInfo]
    text = _BISECT.format(
        workspace = shell_word(ctx.workspace_name),
        szbisect = shell_word(search.szbisect.executable.short_path),
        manifest = shell_word(search.manifest.short_path),
    )
    return [_script(ctx, text, ctx.runfiles([search.szbisect.executable], transitive_files = search.files).merge(search.runfiles))]

_TEST_ATTR = attr.label(doc = "The sz_test to search.", mandatory = True, providers = [SearchInfo])

_sz_bisect = rule(implementation = _sz_bisect_impl, executable = True, attrs = {"test": _TEST_ATTR})

def sz_bisect(name, test, **kwargs):
    """Declares a target that searches a test when it is run.

    Args:
      name: the target's.
      test: the sz_test to search.
      **kwargs: what every rule takes. `args` are flags for szbisect.
    """
    _sz_bisect(name = name, test = test, **dict({"testonly": True}, **kwargs))

def _probe_test_impl(ctx):
    search = ctx.attr.test[SearchInfo]
    szbuild = search.szbuild.executable
    text = '#!/bin/sh\nexec ./%s -bazel-probe %s "$@"\n' % (shell_word(szbuild.short_path), shell_word(ctx.file.order.short_path))
    return [_script(ctx, text, ctx.runfiles([szbuild, ctx.file.order] + ctx.files.data).merge(search.runfiles)), search.environment]

probe_test = rule(
    implementation = _probe_test_impl,
    doc = "Runs one hybrid in the place of an sz_test. Only szbisect declares these.",
    test = True,
    attrs = {"data": attr.label_list(allow_files = True), "order": attr.label(allow_single_file = True), "test": _TEST_ATTR},
)
