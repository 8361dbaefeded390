"""The sz_suite macro, which has szspec read the manifest, and build and check its programs."""

load(":binary.bzl", "sz_binary")
load(":script.bzl", "executable_script", "shell_word")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//")

_ATTRS = {
    "manifest": attr.label(allow_single_file = True),
    "program": attr.string(),
    "srcs": attr.label_list(allow_files = True),
    "szspec": attr.label(executable = True, allow_files = True, cfg = "exec"),
}

# Bazel caches the results, so szspec need not. Outside a sandbox, it would read the workspace's sz.yaml.
_FLAGS = ["-config=/dev/null", "-cache=off"]

# The built-in programs come from the local apt. As root, that changes user to download, which a sandbox
# does not allow.
_USES_APT = {"no-remote-exec": "1", "no-sandbox": "1", "requires-network": "1"}

# Runs szspec, $1, with a temporary store, and keeps the paths of that and the execroot out of the output.
# $2 is more flags for clang.
_WITH_STORE = """
store=$(mktemp -d)
trap 'rm -rf "$store"' EXIT
"$1" -store="$store" -cflags="'-ffile-prefix-map=$store=.' '-ffile-prefix-map=$PWD=.' $2" "${@:3}"
"""

def _module_impl(ctx):
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    cflags = " ".join([shell_word(word) for word in toolchain.copts] + ctx.attr.copts)
    ctx.actions.run_shell(
        command = _WITH_STORE,
        arguments = [ctx.executable.szspec.path, cflags] + _FLAGS + [
            "-suite=" + (ctx.file.manifest.path if ctx.file.manifest else "builtin"),
            "-llvm=" + toolchain.clang.executable.dirname,
            "-target=" + ctx.attr.target,
            "-modules=" + ctx.outputs.module.dirname,
            ctx.attr.program,
        ],
        inputs = ctx.files.manifest + ctx.files.srcs,
        tools = [ctx.executable.szspec, toolchain.clang, toolchain.llvm_files],
        outputs = [ctx.outputs.module, ctx.outputs.ldflags],
        mnemonic = "SzModule",
        progress_message = "Making a module of " + ctx.attr.program,
        execution_requirements = {} if ctx.file.manifest else _USES_APT,
        use_default_shell_env = True,
        toolchain = TOOLCHAIN_TYPE,
    )

_module = rule(
    implementation = _module_impl,
    attrs = dict(
        _ATTRS,
        copts = attr.string_list(),
        target = attr.string(),
        module = attr.output(),
        ldflags = attr.output(),
    ),
    toolchains = [TOOLCHAIN_TYPE],
)

def _check_test_impl(ctx):
    words = [ctx.executable.szspec.short_path] + _FLAGS + [
        "-suite=" + (ctx.file.manifest.short_path if ctx.file.manifest else "builtin"),
        "-runner=" + ctx.attr.runner,
        "-check=" + ctx.executable.binary.short_path,
        ctx.attr.program,
    ]
    text = '#!/bin/sh\nexec ./%s -store="$TEST_TMPDIR"\n' % " ".join([shell_word(word) for word in words])
    runfiles = ctx.runfiles([ctx.executable.szspec] + ctx.files.manifest + ctx.files.srcs)
    runfiles = runfiles.merge(ctx.attr.binary[DefaultInfo].default_runfiles)
    return [executable_script(ctx, text, runfiles)]

_check_test = rule(
    implementation = _check_test_impl,
    attrs = dict(_ATTRS, binary = attr.label(executable = True, cfg = "target"), runner = attr.string()),
    test = True,
)

def sz_suite(
        name,
        programs,
        manifest = None,
        srcs = [],
        copts = [],
        linkopts = [],
        target = "",
        runner = "",
        size = "small",
        tags = [],
        visibility = None,
        szspec = Label("//cmd/szspec"),
        **kwargs):
    """Declares an sz_binary NAME_PROGRAM and a test NAME_PROGRAM_test for each program of a manifest.

    Args:
      name: the name of the test_suite that holds the tests.
      programs: the programs' names in the manifest.
      manifest: the manifest's file. By default the programs are those built into szspec.
      srcs: all the files that the manifest names, and those that they include.
      copts: flags for clang, after the manifest's.
      linkopts: flags for the link, after the manifest's.
      target: the machine to build for.
      runner: the command that runs that machine's executables.
      size: the size of each test.
      tags: the tags of every target.
      visibility: the visibility of the executables and tests.
      szspec: the szspec to run.
      **kwargs: the other attributes of each sz_binary, such as good, bad and include.
    """
    common = dict(tags = tags, visibility = visibility)
    for program in programs:
        binary = "%s_%s" % (name, program)
        module = "%s.module/%s.bc" % (binary, program)
        ldflags = "%s.module/%s.ldflags" % (binary, program)
        for_szspec = dict(tags = tags, program = program, manifest = manifest, srcs = srcs, szspec = szspec)
        _module(
            name = binary + "_module",
            module = module,
            ldflags = ldflags,
            copts = copts,
            target = target,
            visibility = ["//visibility:private"],
            **for_szspec
        )
        sz_binary(
            name = binary,
            srcs = [module],
            additional_linker_inputs = [ldflags],
            linkopts = ["@$(execpath %s)" % ldflags] + linkopts,
            target = target,
            **dict(common, **kwargs)
        )
        _check_test(
            name = binary + "_test",
            binary = binary,
            runner = runner,
            size = size,
            visibility = visibility,
            **for_szspec
        )
    native.test_suite(name = name, tests = ["%s_%s_test" % (name, program) for program in programs], **common)
