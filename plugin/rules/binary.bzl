"""The sz_binary and sz_test rules."""

load(":cc_info.bzl", "CcInfo")
load(":expand.bzl", "expand", "expand_words", "in_runfiles")
load(":libraries.bzl", "collect_libraries")
load(":program.bzl", "describe_program", "describe_test", "link_program", "search_providers")
load(":settings.bzl", "SETTING_ATTRS")
load(":sources.bzl", "LANGUAGES", "TARGET_ATTR", "declare_linkstamps", "declare_units", "merge_sources", "sources_aspect")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//")

_HEADERS = ["H", "def", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"]

def _build(ctx, is_test):
    """Returns what link_program does."""
    executable = ctx.actions.declare_file(ctx.label.name)
    contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps]
    own_units = declare_units(ctx, ctx.attr, ctx.files.srcs, contexts, optional = False)
    sources = merge_sources(ctx.attr.deps, units = own_units)
    if not sources.units:
        fail("there is no source to compile, in srcs or in a cc_library of deps")
    libraries = collect_libraries(ctx, executable, sources)
    linkopts = expand_words(ctx, "linkopts", ctx.attr.linkopts, ctx.attr.additional_linker_inputs)
    program = describe_program(
        ctx,
        label = ctx.label,
        units = sources.units.to_list() + declare_linkstamps(ctx, executable, sources.linkstamps, is_test),
        libraries = libraries,
        link_flags = libraries.flags + linkopts + ctx.fragments.cpp.linkopts,
    )
    runfiles = ctx.runfiles(ctx.files.data + libraries.shared)
    dependencies = ctx.attr.srcs + ctx.attr.deps + ctx.attr.data
    runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in dependencies])
    env = {name: expand(ctx, "env", in_runfiles(value), ctx.attr.data) for name, value in ctx.attr.env.items()}
    return link_program(ctx, executable, program, runfiles, env)

def _sz_binary_impl(ctx):
    built = _build(ctx, is_test = False)
    return [built.default, RunEnvironmentInfo(built.env), OutputGroupInfo(**built.groups)]

def _sz_test_impl(ctx):
    built = _build(ctx, is_test = True)
    args = expand_words(ctx, "args", [in_runfiles(arg) for arg in ctx.attr.args], ctx.attr.data)
    return search_providers(ctx, built, describe_test(ctx, built, ctx.attr, args))

SIDE_ATTRS = dict(
    SETTING_ATTRS,
    good = attr.string(doc = "The SPEC of the good side.", default = "llc -O2"),
    bad = attr.string(doc = "The SPEC of the bad side.", default = "sz -O2"),
    tools = attr.label_list(
        doc = "The programs and files that `good` and `bad` name.",
        allow_files = True,
        cfg = "exec",
    ),
    include = attr.string_list(doc = "Patterns for the functions to take from the bad side. With none, all are."),
    exclude = attr.string_list(doc = "Patterns for the functions to take from the good side. They win over `include`."),
    include_data = attr.string_list(doc = "Patterns for the data to take from the bad side."),
    split = attr.string(
        doc = "How finely to mix compilers' objects.",
        values = ["", "functions", "inlined", "as-is", "calls", "files"],
    ),
    target = TARGET_ATTR,
)

_ATTRS = dict(
    SIDE_ATTRS,
    srcs = attr.label_list(
        doc = "C, C++, assembly, LLVM IR and pexe files, and the headers that they include.",
        allow_files = ["." + extension for extension in LANGUAGES.keys() + _HEADERS],
    ),
    deps = attr.label_list(doc = "C and C++ libraries.", providers = [CcInfo], aspects = [sources_aspect]),
    copts = attr.string_list(doc = "Flags for compiling srcs."),
    defines = attr.string_list(doc = "Macros for compiling srcs."),
    linkopts = attr.string_list(doc = "Flags for the link."),
    additional_compiler_inputs = attr.label_list(
        doc = "Files that copts name, or that srcs include.",
        allow_files = True,
    ),
    additional_linker_inputs = attr.label_list(doc = "Files that linkopts name.", allow_files = True),
    data = attr.label_list(doc = "What the program needs when it runs.", allow_files = True),
    env = attr.string_dict(doc = "Variables to set when Bazel runs it."),
)

sz_binary = rule(
    implementation = _sz_binary_impl,
    doc = "An executable whose functions come some from a good code generator and some from a bad one.",
    executable = True,
    attrs = _ATTRS,
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)

sz_test = rule(
    implementation = _sz_test_impl,
    doc = "An sz_binary that is a test, and can be searched.",
    test = True,
    attrs = dict(_ATTRS, env_inherit = attr.string_list(doc = "Variables to take from Bazel's own environment.")),
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)
