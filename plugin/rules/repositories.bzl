"""Repositories that wrap the programs installed on this machine."""

visibility("//")

_LLVM_TOOLS = ["clang", "clang++", "llc", "llvm-as", "llvm-dis", "llvm-link"]

# Only the reproducer of -explain needs these, so they may be missing.
_OPTIONAL_TOOLS = ["llvm-extract", "opt"]

# Newest first. These are the versions whose bitcode the translator reads.
_LLVM_VERSIONS = [str(version) for version in range(22, 13, -1)]

# Bazel hashes this script in place of the program. The banner and the size make it change with that.
_WRAPPER = """#!/bin/sh
# {identity}
exec '{path}' "$@"
"""

def _version(rctx, tool):
    """Returns the line of a tool's banner that has its version."""
    lines = [line.strip() for line in rctx.execute([tool, "--version"]).stdout.splitlines() if " version " in line]
    return lines[0] if lines else ""

def _find_llvm(rctx, request):
    """Returns the path of each tool, given a major version, a directory, or nothing for the newest."""
    tools = _LLVM_TOOLS + _OPTIONAL_TOOLS
    if "/" in request:
        candidates = [[rctx.path(request).get_child(tool) for tool in tools]]
    else:
        bare = rctx.which("llc")
        banner = _version(rctx, bare) if bare else ""
        candidates = []
        for version in [request] if request else _LLVM_VERSIONS:
            candidates.append([rctx.path("/usr/lib/llvm-%s/bin/%s" % (version, tool)) for tool in tools])
            candidates.append([rctx.which("%s-%s" % (tool, version)) for tool in tools])
            if " version %s." % version in banner:
                candidates.append([rctx.which(tool) for tool in tools])
    for paths in candidates:
        found = {tool: path for tool, path in zip(tools, paths) if path and path.exists}
        if all([tool in found for tool in _LLVM_TOOLS]):
            return found.items()
    fail("found no LLVM %s with all of %s: install one (on Debian: apt install clang-19 llvm-19), or choose one with --repo_env=SZ_LLVM=VERSION" %
         (request or "14 to 22", ", ".join(_LLVM_TOOLS)))

def _wrap_llvm(rctx):
    for tool, path in _find_llvm(rctx, rctx.attr.llvm or rctx.os.environ.get("SZ_LLVM", "")):
        rctx.watch(path)
        size = rctx.execute(["wc", "-c", path]).stdout.split(" ")[0]
        rctx.file("bin/" + tool, _WRAPPER.format(identity = "%s, %s bytes" % (_version(rctx, path), size), path = str(path).replace("'", "'\\''")))

_LLVM_BUILD = """
package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/*", "sz*"], allow_empty = True))

filegroup(name = "files", srcs = glob(["bin/*"]))
"""

def _sz_llvm_impl(rctx):
    _wrap_llvm(rctx)
    rctx.file("BUILD.bazel", _LLVM_BUILD)

_LLVM_ATTRS = {"llvm": attr.string(doc = "A major version or a directory of tools. By default $SZ_LLVM, or else the newest.")}

sz_llvm = repository_rule(
    implementation = _sz_llvm_impl,
    doc = "The default toolchain's LLVM.",
    attrs = _LLVM_ATTRS,
    environ = ["PATH", "SZ_LLVM"],
    configure = True,
)

_TOOLCHAIN_BUILD = """
sz_toolchain(
    name = "tools",
    clang = "bin/clang",
    llc = "bin/llc",
    llvm_files = [":files"],
    plugin = "szplugin",
    szbisect = "szbisect",
    szbuild = "szbuild",
)

toolchain(name = "toolchain", toolchain = ":tools", toolchain_type = "%s")
""" % Label("//:toolchain_type")

def _sz_installed_toolchain_impl(rctx):
    _wrap_llvm(rctx)
    directory = rctx.attr.directory or rctx.os.environ.get("SZ_BIN", "")
    for command in ["szbisect", "szbuild", "szplugin"]:
        path = rctx.workspace_root.get_child(directory, command) if directory else rctx.which(command)
        if not path or not path.exists:
            fail("%s is not in %s: install the commands, and give their directory with --repo_env=SZ_BIN=DIR" % (command, directory or "PATH"))

        # A link would lead nowhere in a sandbox that hides the directory, as it does /tmp.
        rctx.watch(path)
        copy = rctx.execute(["cp", path, command])
        if copy.return_code:
            fail(copy.stderr)
    rctx.file("BUILD.bazel", 'load("%s", "sz_toolchain")\n' % Label("//:toolchains.bzl") + _LLVM_BUILD + _TOOLCHAIN_BUILD)

sz_installed_toolchain = repository_rule(
    implementation = _sz_installed_toolchain_impl,
    doc = "A toolchain, `:toolchain`, of commands that are already installed. It needs no Go.",
    attrs = dict(_LLVM_ATTRS, directory = attr.string(doc = "Where the commands are. By default $SZ_BIN, or else on PATH.")),
    environ = ["PATH", "SZ_BIN", "SZ_LLVM"],
    configure = True,
)

# buildifier: disable=unnamed-macro
def sz_register_toolchains():
    """Registers the default toolchain in a WORKSPACE, after those that are to win over it."""
    if not native.existing_rule("sz_llvm"):
        sz_llvm(name = "sz_llvm")
    native.register_toolchains(str(Label("//plugin/rules:default_toolchain")))
