"""Sources, their flags and their bitcode: a rule's own, and by an aspect those of its cc_library deps."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "run_step")
load(":expand.bzl", "expand_words")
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
    values = ["", "x8664", "x8632", "aarch64"],
)

_LANGUAGE_OPTIONS = {"c": ["conlyopts"], "c++": ["cxxopts"]}
_MODE_FLAGS = {"dbg": ["-g"], "opt": ["-DNDEBUG"]}
_NO_DATES = ["-Wno-builtin-macro-redefined"] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

def _targets_in(attrs, *names):
    """Returns the targets in some attributes, which the rule need not have."""
    return [target for name in names for target in getattr(attrs, name, [])]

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

def _name(src):
    """Returns what reports and patterns call a source: its path, without bazel-out/.../bin."""
    return src.path.removeprefix(src.root.path + "/") if src.root.path else src.path

def _make_variables(attrs):
    variables = {}
    for target in getattr(attrs, "toolchains", []):
        if platform_common.TemplateVariableInfo in target:
            variables.update(target[platform_common.TemplateVariableInfo].variables)
    return variables

def _bitcode_file(ctx, directory, src):
    """Returns the File of a source's bitcode: the source itself, a new one, or None for assembly."""
    if src.extension in ["bc", "pexe"]:
        return src
    if LANGUAGES[src.extension] == "assembly":
        return None
    return ctx.actions.declare_file("%s/%s.bc" % (directory, _name(src)))

def declare_units(ctx, attrs, srcs, contexts, optional):
    """Describes a target's sources, and declares their bitcode, which is built only if a side takes IR.

    Args:
      ctx: the context of the rule or the aspect.
      attrs: the target's attributes.
      srcs: its srcs.
      contexts: the CompilationContexts that its sources see.
      optional: whether a source is linked only if it is needed.

    Returns:
      A list of structs, with name, owner, source, language, flags, inputs, bitcode and optional.
    """
    variables = _make_variables(attrs)
    located = _targets_in(attrs, "srcs", "hdrs", "deps", "data", "additional_compiler_inputs")

    def own_words(name):
        # A library's defines are already in its context.
        is_library = hasattr(attrs, "local_defines")
        if name == "defines" and is_library:
            return []
        return expand_words(ctx, name, getattr(attrs, name, []), located, variables)

    # Sources are left out, so that editing one recompiles no other.
    headers = [context.headers for context in contexts]
    extra_inputs = [target[DefaultInfo].files for target in _targets_in(attrs, "additional_compiler_inputs")]
    inputs = depset([src for src in srcs if src.extension not in LANGUAGES], transitive = headers + extra_inputs)

    directory = "_sz/%s/%s" % (ctx.label.name, ctx.attr.target or "default")
    flags = {}
    units = []
    for src in unique([src for src in srcs if src.extension in LANGUAGES]):
        language = LANGUAGES[src.extension]
        if language not in flags:
            flags[language] = _write_flags(ctx, directory, language, contexts, own_words)
        bitcode = _bitcode_file(ctx, directory, src)
        unit = struct(
            name = _name(src),
            owner = ctx.label,
            source = src,
            language = language,
            flags = flags[language],
            inputs = depset() if language == "ir" else inputs,
            bitcode = bitcode,
            optional = optional,
        )
        if bitcode and bitcode != src:
            run_step(
                ctx,
                mnemonic = "SzBitcode",
                message = "Making bitcode of",
                step = "bitcode",
                output = bitcode,
                unit = unit,
                source = src,
                inputs = unit.inputs,
            )
        units.append(unit)
    return units

def merge_sources(deps, compiled = [], objects = [], units = []):
    """Returns the SourcesInfo of a target, with its own sources before those of its deps."""
    infos = [dep[SourcesInfo] for dep in deps if SourcesInfo in dep]
    return SourcesInfo(
        compiled = depset(compiled, transitive = [info.compiled for info in infos]),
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
    implementation_deps = _targets_in(attrs, "implementation_deps")
    deps = list(implementation_deps)
    if type(getattr(attrs, "deps", None)) == "list":
        deps += attrs.deps
    if not _can_compile(ctx.rule):
        return [merge_sources(deps)]
    srcs = ctx.rule.files.srcs
    contexts = [library[CcInfo].compilation_context for library in [target] + implementation_deps]
    return [merge_sources(
        deps,
        compiled = [target.label],
        objects = [src for src in srcs if src.extension == "o"],
        units = declare_units(ctx, attrs, srcs, contexts, optional = not attrs.alwayslink),
    )]

sources_aspect = aspect(
    implementation = _sources_aspect_impl,
    doc = "Compiles the sources of cc_library targets to bitcode, once for all the targets that use them.",
    attr_aspects = ["deps", "implementation_deps"],
    attrs = {"target": TARGET_ATTR},
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)
