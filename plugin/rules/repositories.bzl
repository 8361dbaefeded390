"""Repositories that wrap the programs installed on this machine."""

load(":script.bzl", "shell_word")

visibility("//")

_LLVM_TOOLS = ["clang", "clang++", "llc", "llvm-as", "llvm-dis", "llvm-link"]

# Only the reproducer of -explain needs these, so they may be missing.
_OPTIONAL_TOOLS = ["llvm-extract", "opt"]

# Newest first. These are the versions whose bitcode the translator reads.
_LLVM_VERSIONS = [str(version) for version in range(22, 13, -1)]

# Bazel hashes this script in place of the program. It holds the program's version and size, so that it
# changes when the program does.
_WRAPPER = """#!/bin/sh
# {identity}
exec {path} "$@"
"""

def _version(rctx, tool):
    """Returns the line of a tool's banner that has its version."""
    for line in rctx.execute([tool, "--version"]).stdout.splitlines():
        if " version " in line:
            return line.strip()
    return ""

def _candidates(rctx, request, tools):
    """Returns the installations to try, best first. Each is a list with a path, or None, for each tool."""
    if "/" in request:
        return [[rctx.path(request).get_child(tool) for tool in tools]]
    unversioned_llc = rctx.which("llc")
    banner = _version(rctx, unversioned_llc) if unversioned_llc else ""
    versions = [request] if request else _LLVM_VERSIONS
    candidates = []
    for version in versions:
        candidates.append([rctx.path("/usr/lib/llvm-%s/bin/%s" % (version, tool)) for tool in tools])
        candidates.append([rctx.which("%s-%s" % (tool, version)) for tool in tools])
        if " version %s." % version in banner:
            candidates.append([rctx.which(tool) for tool in tools])
    return candidates

def _find_llvm(rctx, request):
    """Returns the path of each tool, given a major version, a directory, or nothing for the newest."""
    tools = _LLVM_TOOLS + _OPTIONAL_TOOLS
    for paths in _candidates(rctx, request, tools):
        found = {tool: path for tool, path in zip(tools, paths) if path and path.exists}
        if all([tool in found for tool in _LLVM_TOOLS]):
            return found
    problem = "found no LLVM %s with all of %s" % (request or "14 to 22", ", ".join(_LLVM_TOOLS))
    advice = "install one (on Debian: apt install clang-19 llvm-19), or choose one with --repo_env=SZ_LLVM=VERSION"
    fail(problem + ": " + advice)

def _wrap_llvm(rctx):
    """Writes a script under bin for each tool of the chosen LLVM."""
    request = rctx.attr.llvm or rctx.os.environ.get("SZ_LLVM", "")
    for tool, path in _find_llvm(rctx, request).items():
        rctx.watch(path)
        size = rctx.execute(["wc", "-c", path]).stdout.split(" ")[0]
        identity = "%s, %s bytes" % (_version(rctx, path), size)
        rctx.file("bin/" + tool, _WRAPPER.format(identity = identity, path = shell_word(str(path))))

_LLVM_BUILD = """
package(default_visibility = ["//visibility:public"])

exports_files(glob(["bin/*", "sz*"], allow_empty = True))

filegroup(name = "files", srcs = glob(["bin/*"]))
"""

def _sz_llvm_impl(rctx):
    _wrap_llvm(rctx)
    rctx.file("BUILD.bazel", _LLVM_BUILD)

_LLVM_ATTRS = {
    "llvm": attr.string(doc = "A major version or a directory of tools. By default $SZ_LLVM, or else the newest."),
}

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
            advice = "install the commands, and give their directory with --repo_env=SZ_BIN=DIR"
            fail("%s is not in %s: %s" % (command, directory or "PATH", advice))

        # Copy it, since a symlink would dangle in a sandbox that hides the directory, as one hides /tmp.
        rctx.watch(path)
        copy = rctx.execute(["cp", path, command])
        if copy.return_code:
            fail(copy.stderr)
    load_statement = 'load("%s", "sz_toolchain")\n' % Label("//:toolchains.bzl")
    rctx.file("BUILD.bazel", load_statement + _LLVM_BUILD + _TOOLCHAIN_BUILD)

sz_installed_toolchain = repository_rule(
    implementation = _sz_installed_toolchain_impl,
    doc = "A toolchain, `:toolchain`, of commands that are already installed. It needs no Go.",
    attrs = dict(
        _LLVM_ATTRS,
        directory = attr.string(doc = "Where the commands are. By default $SZ_BIN, or else on PATH."),
    ),
    environ = ["PATH", "SZ_BIN", "SZ_LLVM"],
    configure = True,
)

# buildifier: disable=unnamed-macro
def sz_register_toolchains():
    """Registers the default toolchain in a WORKSPACE. Call it after registering any that take precedence."""
    if not native.existing_rule("sz_llvm"):
        sz_llvm(name = "sz_llvm")
    native.register_toolchains(str(Label("//plugin/rules/default:toolchain")))
