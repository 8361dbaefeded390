"""The sz_toolchain rule."""

load(":root.bzl", "ROOT")

visibility("//")

TOOLCHAIN_TYPE = Label(ROOT + ":toolchain_type")

def _program(target):
    program = target[DefaultInfo].files_to_run
    if not program.executable:
        fail("%s is not one executable file" % target.label)
    return program

def _sz_toolchain_impl(ctx):
    llc = _program(ctx.attr.llc)
    if "llc" not in llc.executable.basename:
        fail("the name of the llc, %s, must contain 'llc'" % llc.executable.path)
    clang = _program(ctx.attr.clang)
    if clang.executable.basename != "clang":
        fail("the clang, %s, must be named 'clang'" % clang.executable.path)
    return [platform_common.ToolchainInfo(
        szbuild = _program(ctx.attr.szbuild),
        szbisect = _program(ctx.attr.szbisect),
        plugin = _program(ctx.attr.plugin),
        clang = clang,
        llc = llc,
        llvm_files = depset(ctx.files.llvm_files),
        copts = ctx.attr.copts,
        cxxopts = ctx.attr.cxxopts,
        linkopts = ctx.attr.linkopts,
    )]

def _tool(doc, default):
    return attr.label(doc = doc, default = Label(default), allow_files = True, cfg = "exec")

sz_toolchain = rule(
    implementation = _sz_toolchain_impl,
    doc = "The programs behind the rules. Each is by default that of the default toolchain.",
    attrs = {
        "clang": _tool(
            "The clang. clang++, llvm-as and llvm-dis must be beside it, " +
            "for sz_suite llvm-link, and for -explain llvm-extract and opt.",
            "@sz_llvm//:bin/clang",
        ),
        "copts": attr.string_list(doc = "Flags for every C and C++ source, one word each."),
        "cxxopts": attr.string_list(doc = "Flags for every C++ source, one word each."),
        "linkopts": attr.string_list(doc = "Flags for every link, one word each."),
        "llc": _tool("What the SPEC `llc` runs. It must be of clang's version.", "@sz_llvm//:bin/llc"),
        "llvm_files": attr.label_list(
            doc = "All else that those need: the programs beside clang, libraries, headers and a sysroot.",
            default = [Label("@sz_llvm//:files")],
            allow_files = True,
            cfg = "exec",
        ),
        "plugin": _tool("What the SPEC `sz` runs.", "//cmd/szplugin"),
        "szbisect": _tool("What sz_bisect runs.", "//cmd/szbisect"),
        "szbuild": _tool("What every action runs.", "//cmd/szbuild"),
    },
)
