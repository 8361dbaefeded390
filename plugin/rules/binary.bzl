"""The sz_binary rule."""

load(":actions.bzl", "HEADER_EXTENSIONS", "SOURCE_EXTENSIONS", "build_hybrid")

visibility("//")

def _sz_binary_impl(ctx):
    sources = [src for src in ctx.files.srcs if "." + src.extension in SOURCE_EXTENSIONS]
    if not sources:
        fail("srcs holds no file to compile")
    executable = ctx.actions.declare_file(ctx.label.name)
    build_hybrid(
        ctx.actions,
        output = executable,
        sources = sources,
        inputs = ctx.files.srcs,
        good = ctx.expand_location(ctx.attr.good, ctx.attr.tools),
        bad = ctx.expand_location(ctx.attr.bad, ctx.attr.tools),
        include = ctx.attr.include,
        exclude = ctx.attr.exclude,
        copts = ["-iquote", ctx.label.workspace_root or ".", "-iquote", ctx.bin_dir.path] + ctx.attr.copts,
        linkopts = ctx.attr.linkopts,
        szbuild = ctx.executable._szbuild,
        szplugin = ctx.executable._szplugin,
        tools = [tool[DefaultInfo].files_to_run for tool in ctx.attr.tools],
    )
    return [DefaultInfo(executable = executable)]

sz_binary = rule(
    implementation = _sz_binary_impl,
    doc = "An executable whose functions come some from a good code generator and some from a bad one.",
    executable = True,
    attrs = {
        "bad": attr.string(doc = "The SPEC of the bad side. Subject to $(execpath) expansion.", default = "sz -O2"),
        "copts": attr.string_list(doc = "Flags for clang, one word each."),
        "exclude": attr.string_list(doc = "Patterns for the functions to take from the good side. They win over `include`."),
        "good": attr.string(doc = "The SPEC of the good side. Subject to $(execpath) expansion.", default = "llc -O2"),
        "include": attr.string_list(doc = "Patterns for the functions to take from the bad side. With none, all are."),
        "linkopts": attr.string_list(doc = "Flags for the link, one word each."),
        "srcs": attr.label_list(
            doc = "C, C++ and LLVM IR files, and the headers that they include.",
            allow_files = SOURCE_EXTENSIONS + HEADER_EXTENSIONS,
            mandatory = True,
        ),
        "tools": attr.label_list(doc = "The programs that `good` and `bad` name.", allow_files = True, cfg = "exec"),
        "_szbuild": attr.label(default = "//cmd/szbuild", executable = True, cfg = "exec"),
        "_szplugin": attr.label(default = "//cmd/szplugin", executable = True, cfg = "exec"),
    },
)
