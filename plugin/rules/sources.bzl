"""Sources, their flags and their bitcode: a rule's own, and by an aspect those of its cc_library deps."""

load(":actions.bzl", "run_step")
load(":cc_info.bzl", "CcInfo")
load(":expand.bzl", "expand_words", "make_variables", "targets_in")
load(":linkstamps.bzl", "LINKSTAMP_ATTRS", "find_linkstamps", "linkstamp_flags")
load(":lists.bzl", "unique")
load(":providers.bzl", "SourcesInfo")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

LANGUAGES = {
    "C": "c++",
    "S": "assembly",
    "bc": "ir",
    "c": "c",
    "c++": "c++",
    "cc": "c++",
    "cpp": "c++",
    "cxx": "c++",
    "ll": "ir",
    "pexe": "ir",
    "s": "assembly",
}

TARGET_ATTR = attr.string(
    doc = "The machine to build for. By default it is that of the IR, or else the executor's.",
    values = ["", "x8664", "x8632", "aarch64", "arm32", "mips32"],
)

_LANGUAGE_OPTIONS = {"c": ["conlyopts"], "c++": ["cxxopts"]}
_MODE_FLAGS = {"dbg": ["-g"], "opt": ["-DNDEBUG"]}
_NO_DATES = ["-Wno-builtin-macro-redefined"] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

def _add_include_flags(ctx, args, contexts):
    roots = [ctx.label.workspace_root or ".", "%s/%s" % (ctx.bin_dir.path, ctx.label.workspace_root)]

    # Each is a flag, a field of CompilationContext, and the directories that come before the field's.
    search_paths = [
        ("-iquote", "quote_includes", roots),
        ("-I", "includes", []),
        ("-isystem", "system_includes", []),
        ("-isystem", "external_includes", []),
    ]
    for flag, field, first in search_paths:
        inherited = [getattr(context, field, depset()) for context in contexts]
        args.add_all(depset(first, order = "preorder", transitive = inherited), before_each = flag)

def _add_compiler_flags(ctx, args, language, contexts, own_words):
    """Adds the flags in the order that cc_library has them. own_words expands an attribute of the target."""
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    args.add_all(_NO_DATES)
    args.add_all(_MODE_FLAGS.get(ctx.var["COMPILATION_MODE"], []))
    args.add_all(toolchain.copts)
    if language == "c++":
        args.add_all(toolchain.cxxopts)

    args.add(ctx.label.workspace_name, format = '-DBAZEL_CURRENT_REPOSITORY="%s"')
    args.add_all(depset(transitive = [context.defines for context in contexts]), format_each = "-D%s")
    args.add_all(own_words("defines") + own_words("local_defines"), format_each = "-D%s")
    _add_include_flags(ctx, args, contexts)

    # The command line's options come before the target's.
    options = ["copts"] + _LANGUAGE_OPTIONS.get(language, [])
    for name in options:
        args.add_all(getattr(ctx.fragments.cpp, name))
    for name in options:
        args.add_all(own_words(name))

def _write_flags(ctx, directory, language, contexts, own_words):
    """Writes the flags for a target's sources in one language. IR has none."""
    args = ctx.actions.args()
    if language != "ir":
        _add_compiler_flags(ctx, args, language, contexts, own_words)
    flags = ctx.actions.declare_file("%s/%s.flags" % (directory, language))
    ctx.actions.write(flags, args)
    return flags

def name_of(src):
    """Returns what reports and patterns call a source: its path, without bazel-out/.../bin."""
    return src.path.removeprefix(src.root.path + "/") if src.root.path else src.path

def _bitcode_file(ctx, directory, src):
    """Returns the File of a source's bitcode: the source itself, a new one, or None for assembly."""
    if src.extension in ["bc", "pexe"]:
        return src
    if LANGUAGES[src.extension] == "assembly":
        return None
    return ctx.actions.declare_file("%s/%s.bc" % (directory, name_of(src)))

def declare_unit(ctx, directory, src, *, flags, inputs, optional, library = ""):
    """Describes a source, and declares its bitcode, which is built only if a side takes IR.

    Args:
      ctx: the context of the rule or the aspect.
      directory: where the bitcode goes.
      src: the source.
      flags: the File of its flags.
      inputs: a depset of the Files that it includes.
      optional: whether it is linked only if it is needed.
      library: the shared library that has it in Bazel's own build, if any.

    Returns:
      A struct with name, source, language, flags, inputs, bitcode, optional and library.
    """
    language = LANGUAGES[src.extension]
    unit = struct(
        name = name_of(src),
        source = src,
        language = language,
        flags = flags,
        inputs = depset() if language == "ir" else inputs,
        bitcode = _bitcode_file(ctx, directory, src),
        optional = optional,
        library = library,
    )
    if unit.bitcode and unit.bitcode != src:
        run_step(
            ctx,
            mnemonic = "SzBitcode",
            message = "Making bitcode of",
            step = "bitcode",
            output = unit.bitcode,
            unit = unit,
            source = src,
            inputs = unit.inputs,
        )
    return unit

def declare_units(ctx, attrs, srcs, contexts, optional):
    """Describes a target's sources.

    Args:
      ctx: the context of the rule or the aspect.
      attrs: the target's attributes.
      srcs: its srcs.
      contexts: the CompilationContexts that its sources see.
      optional: whether a source is linked only if it is needed.

    Returns:
      A list of what `declare_unit` returns.
    """
    variables = make_variables(attrs)
    located = targets_in(attrs, "srcs", "hdrs", "deps", "data", "additional_compiler_inputs")

    def own_words(name):
        # A library's defines are already in its context.
        is_library = hasattr(attrs, "local_defines")
        if name == "defines" and is_library:
            return []
        return expand_words(ctx, name, getattr(attrs, name, []), located, variables)

    # Sources are left out, so that editing one recompiles no other.
    headers = [context.headers for context in contexts]
    extra_inputs = [target[DefaultInfo].files for target in targets_in(attrs, "additional_compiler_inputs")]
    inputs = depset([src for src in srcs if src.extension not in LANGUAGES], transitive = headers + extra_inputs)

    directory = "_sz/%s/%s" % (ctx.label.name, ctx.attr.target or "default")
    flags = {}
    units = []
    for src in unique([src for src in srcs if src.extension in LANGUAGES]):
        language = LANGUAGES[src.extension]
        if language not in flags:
            flags[language] = _write_flags(ctx, directory, language, contexts, own_words)
        units.append(declare_unit(ctx, directory, src, flags = flags[language], inputs = inputs, optional = optional))
    return units

def declare_linkstamps(ctx, executable, linkstamps, is_test):
    """Describes the libraries' linkstamps as sources of a binary. As in cc_test, --stamp does not reach a test.

    Args:
      ctx: the rule's context.
      executable: the File to be linked.
      linkstamps: a depset of what `find_linkstamps` returns.
      is_test: whether the rule is a test.

    Returns:
      A list of what `declare_unit` returns.
    """
    units = []
    for source, stamp in {stamp.source: stamp for stamp in linkstamps.to_list()}.items():
        build_info = stamp.for_test if is_test else stamp.for_binary
        directory = "_sz/%s/linkstamps/%s" % (ctx.label.name, name_of(source))
        own_flags = {"copts": linkstamp_flags(ctx, executable, build_info)}
        flags = _write_flags(ctx, directory, LANGUAGES[source.extension], [], lambda name: own_flags.get(name, []))
        inputs = depset(transitive = [build_info, stamp.headers])
        units.append(declare_unit(ctx, directory, source, flags = flags, inputs = inputs, optional = False))
    return units

def merge_sources(deps, compiled = [], objects = [], units = [], linkstamps = []):
    """Returns the SourcesInfo of a target, with its own sources before those of its deps."""
    infos = [dep[SourcesInfo] for dep in deps if SourcesInfo in dep]
    return SourcesInfo(
        compiled = depset(compiled, transitive = [info.compiled for info in infos]),
        linkstamps = depset(linkstamps, transitive = [info.linkstamps for info in infos]),
        objects = depset(objects, transitive = [info.objects for info in infos]),
        units = depset(units, order = "topological", transitive = [info.units for info in infos]),
    )

def _can_compile(rule):
    """Returns whether the aspect compiles a target's sources, rather than linking what the target builds."""
    if rule.kind != "cc_library" or "no-sz" in rule.attr.tags:
        return False

    # What a directory holds is not known until it is built.
    return not any([src.is_directory or src.extension == "asm" for src in rule.files.srcs])

def _sources_aspect_impl(target, ctx):
    attrs = ctx.rule.attr
    implementation_deps = targets_in(attrs, "implementation_deps")
    deps = implementation_deps + targets_in(attrs, "deps")
    linkstamps = find_linkstamps(ctx, target[CcInfo].compilation_context.headers) if CcInfo in target else []
    if not _can_compile(ctx.rule):
        return [merge_sources(deps, linkstamps = linkstamps)]
    srcs = ctx.rule.files.srcs
    contexts = [library[CcInfo].compilation_context for library in [target] + implementation_deps]
    return [merge_sources(
        deps,
        compiled = [target.label],
        objects = [src for src in srcs if src.extension == "o"],
        units = declare_units(ctx, attrs, srcs, contexts, optional = not attrs.alwayslink),
        linkstamps = linkstamps,
    )]

sources_aspect = aspect(
    implementation = _sources_aspect_impl,
    doc = "Compiles the sources of cc_library targets to bitcode, once for all the targets that use them.",
    attr_aspects = ["deps", "implementation_deps"],
    attrs = dict(LINKSTAMP_ATTRS, target = TARGET_ATTR),
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)
