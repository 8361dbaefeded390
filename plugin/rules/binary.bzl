"""The sz_binary and sz_test rules."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "base_tools", "link", "list_functions")
load(":expand.bzl", "expand", "expand_words", "in_runfiles")
load(":libraries.bzl", "collect_libraries")
load(":lists.bzl", "unique")
load(":manifest.bzl", "write_manifest")
load(":providers.bzl", "SearchInfo")
load(":settings.bzl", "SETTING_ATTRS", "effective_settings")
load(":sides.bzl", "declare_objects", "parse_side")
load(":sources.bzl", "LANGUAGES", "TARGET_ATTR", "declare_units", "merge_sources", "sources_aspect")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//")

_HEADERS = ["H", "def", "h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"]

# Sets of objects for a manifest to name. See write_manifest.
_PLAIN = [("good", "plain"), ("bad", "plain")]
_MIXABLE = [("good", "mixable"), ("bad", "mixable")]
_BAD_ONLY = [("bad", "plain")]

def _describe_program(ctx, executable):
    """Returns the struct that write_manifest takes, and declares the objects in it."""
    contexts = [dep[CcInfo].compilation_context for dep in ctx.attr.deps]
    own_units = declare_units(ctx, ctx.attr, ctx.files.srcs, contexts, optional = False)
    sources = merge_sources(ctx.attr.deps, units = own_units)
    if not sources.units:
        fail("there is no source to compile, in srcs or in a cc_library of deps")
    settings = effective_settings(ctx)
    good = parse_side(ctx, "good", settings.good)
    bad = parse_side(ctx, "bad", settings.bad)
    libraries = collect_libraries(ctx, executable, sources)
    linkopts = expand_words(ctx, "linkopts", ctx.attr.linkopts, ctx.attr.additional_linker_inputs)
    return struct(
        settings = settings,
        good = good,
        bad = bad,
        products = declare_objects(ctx, sources.units.to_list(), good, bad, settings.split),
        libraries = libraries,
        link_flags = libraries.flags + linkopts + ctx.fragments.cpp.linkopts + ctx.toolchains[TOOLCHAIN_TYPE].linkopts,
    )

def _build(ctx):
    """Returns the program, its runfiles and environment, its output groups and its DefaultInfo."""
    executable = ctx.actions.declare_file(ctx.label.name)
    program = _describe_program(ctx, executable)

    # With no selection it is the plain bad build, and the good side never runs.
    mixed = program.settings.include or program.settings.exclude or program.settings.include_data
    manifest, inputs = write_manifest(ctx, program, "link", _MIXABLE if mixed else _BAD_ONLY)
    link_tools = [] if program.bad.takes_ir else program.bad.tools
    link(ctx, output = executable, manifest = manifest, inputs = inputs, tools = link_tools)

    functions = ctx.actions.declare_file(ctx.label.name + ".functions")
    manifest, inputs = write_manifest(ctx, program, "list", _MIXABLE)
    list_functions(ctx, output = functions, manifest = manifest, inputs = inputs)

    runfiles = ctx.runfiles(ctx.files.data + program.libraries.shared)
    dependencies = ctx.attr.srcs + ctx.attr.deps + ctx.attr.data
    runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in dependencies])
    return struct(
        executable = executable,
        program = program,
        runfiles = runfiles,
        env = {name: expand(ctx, "env", in_runfiles(value), ctx.attr.data) for name, value in ctx.attr.env.items()},
        groups = dict(
            bitcode = [product.unit.bitcode for product in program.products if product.unit.bitcode],
            good_objects = [product.good.plain for product in program.products],
            bad_objects = [product.bad.plain for product in program.products],
            functions = [functions],
        ),
        default = DefaultInfo(executable = executable, runfiles = runfiles),
    )

def _sz_binary_impl(ctx):
    built = _build(ctx)
    return [built.default, RunEnvironmentInfo(built.env), OutputGroupInfo(**built.groups)]

def _tool_files(tools):
    return [tool if type(tool) == "depset" else depset([tool.executable]) for tool in tools]

def _describe_test(ctx, built):
    """Returns how the test runs, for the manifest of a search."""
    library_dirs = [library.short_path.rpartition("/")[0] or "." for library in built.program.libraries.shared]
    return dict(
        label = str(ctx.label),
        args = expand_words(ctx, "args", [in_runfiles(arg) for arg in ctx.attr.args], ctx.attr.data),
        env = ctx.configuration.test_env | built.env,
        inherit = ctx.attr.env_inherit,
        workspace = ctx.workspace_name,
        binary = built.executable.short_path,
        libraryDirs = unique(library_dirs),
        data = [file.path for file in built.runfiles.files.to_list()],
        size = ctx.attr.size,
        timeout = ctx.attr.timeout,
        tags = ctx.attr.tags,
        execProperties = ctx.attr.exec_properties,
        execCompatibleWith = [str(constraint.label) for constraint in ctx.attr.exec_compatible_with],
    )

def _sz_test_impl(ctx):
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    built = _build(ctx)
    program = built.program
    manifest, inputs = write_manifest(ctx, program, "search", _PLAIN + _MIXABLE, test = _describe_test(ctx, built))

    # A search goes back to the sources for line numbers, for a coarser split, and for -explain.
    units = [product.unit for product in program.products]
    tools = _tool_files(base_tools(toolchain) + program.good.tools + program.bad.tools)
    files = depset(
        [unit.source for unit in units],
        transitive = [inputs] + [unit.inputs for unit in units] + tools,
    )
    environment = RunEnvironmentInfo(built.env, ctx.attr.env_inherit)
    return [
        built.default,
        environment,
        # A leading underscore would hide these from Bazel's events too, where `szbisect -bazel` finds them.
        OutputGroupInfo(
            sz_internal_manifest = [manifest],
            sz_internal_search = depset(transitive = [files, built.runfiles.files]),
            **built.groups
        ),
        SearchInfo(
            environment = environment,
            files = files,
            manifest = manifest,
            runfiles = built.runfiles,
            szbisect = toolchain.szbisect,
            szbuild = toolchain.szbuild,
        ),
    ]

_ATTRS = dict(
    SETTING_ATTRS,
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
