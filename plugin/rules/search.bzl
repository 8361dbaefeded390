"""The sz_bisect rule."""

load(":cc_hybrid.bzl", "cc_hybrid_test")
load(":program.bzl", "search_groups")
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
    search = ctx.attr.test[SearchInfo]
    text = _BISECT.format(
        workspace = shell_word(ctx.workspace_name),
        szbisect = shell_word(search.szbisect.executable.short_path),
        manifest = shell_word(search.manifest.short_path),
    )
    runfiles = ctx.runfiles([search.szbisect.executable], transitive_files = search.files).merge(search.runfiles)
    return [executable_script(ctx, text, runfiles), OutputGroupInfo(**search_groups(search))]

_sz_bisect = rule(
    implementation = _sz_bisect_impl,
    executable = True,
    attrs = {"test": attr.label(providers = [SearchInfo])},
)

def sz_bisect(name, test, good = None, bad = None, tools = None, split = None, target = None, **kwargs):
    """Declares a target that searches a test when it is run.

    Args:
      name: the target's name.
      test: the cc_test or sz_test to search.
      good: for a cc_test, the SPEC of the good side.
      bad: for a cc_test, the SPEC of the bad side.
      tools: the programs and files that those name.
      split: for a cc_test, how finely to mix compilers' objects.
      target: for a cc_test, the machine that it is built for.
      **kwargs: the attributes common to all rules. `args` are flags for szbisect.
    """
    kwargs.setdefault("testonly", True)
    sides = dict(good = good, bad = bad, tools = tools, split = split, target = target)
    cc_hybrid_test(
        name = name + ".hybrid",
        test = test,
        given = [key for key, value in sides.items() if value != None],
        tags = ["manual"],
        target_compatible_with = kwargs.get("target_compatible_with"),
        **sides
    )

    # Below a rule that is no test, Bazel drops the flags for tests, unless the rule asks for them so. A cc_test
    # would then be in two configurations with one output directory, and its actions would conflict.
    # buildifier: disable=canonical-repository
    kwargs["transitive_configs"] = kwargs.get("transitive_configs", []) + ["@@//command_line_option/fragment:test"]
    _sz_bisect(name = name, test = name + ".hybrid", **kwargs)
