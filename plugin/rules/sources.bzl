"""Sources, their flags and their bitcode: a rule's own, and by an aspect those of its cc_library deps."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":actions.bzl", "run_step")
load(":expand.bzl", "expand_words")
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

_MODE_FLAGS = {"dbg": ["-g"], "opt": ["-DNDEBUG"]}
_NO_DATES = ["-Wno-builtin-macro-redefined"] + ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]

def _labels(attrs, *names):
    return [target for name in names for target in getattr(attrs, name, [])]

def _write_flags(ctx, directory, language, contexts, own):
    """Writes the flags for a target's sources in one language, in the order that cc_library has them."""
    toolchain, cpp = ctx.toolchains[TOOLCHAIN_TYPE], ctx.fragments.cpp
    args = ctx.actions.args()
    if language != "ir":
        args.add_all(_NO_DATES + _MODE_FLAGS.get(ctx.var["COMPILATION_MODE"], []) + toolchain.copts)
        args.add_all(toolchain.cxxopts if language == "c++" else [])
        args.add(ctx.label.workspace_name, format = '-DBAZEL_CURRENT_REPOSITORY="%s"')
        args.add_all(depset(transitive = [context.defines for context in contexts]), format_each = "-D%s")
        args.add_all(own("defines") + own("local_defines"), format_each = "-D%s")
        roots = [ctx.label.workspace_root or ".", "%s/%s" % (ctx.bin_dir.path, ctx.label.workspace_root)]
        for flag, field, first in [("-iquote", "quote_includes", roots), ("-I", "includes", []), ("-isystem", "system_includes", []), ("-isystem", "external_includes", [])]:
            args.add_all(depset(first, order = "preorder", transitive = [getattr(context, field, depset()) for context in contexts]), before_each = flag)
        args.add_all(cpp.copts + {"c": cpp.conlyopts, "c++": cpp.cxxopts}.get(language, []))
        args.add_all(own("copts") + own({"c": "conlyopts", "c++": "cxxopts"}.get(language, "none")))
    flags = ctx.actions.declare_file("%s/%s.flags" % (directory, language))
    ctx.actions.write(flags, args)
    return flags

def _name(src):
    """Returns what reports and patterns call a source: its path, but for bazel-out/.../bin."""
    return src.path.removeprefix(src.root.path + "/") if src.root.path else src.path

def declare_units(ctx, attrs, srcs, contexts, optional):
    """Describes a target's sources, and declares their bitcode, which is built only if a side takes IR.

    Args:
      ctx: the rule's or the aspect's.
      attrs: the target's attributes.
      srcs: its srcs.
      contexts: the CompilationContexts that its sources see.
      optional: whether a source is linked only if it is needed.

    Returns:
      A list of structs, with name, owner, source, language, flags, inputs, bitcode and optional.
    """
    variables = {}
    for target in getattr(attrs, "toolchains", []):
        if platform_common.TemplateVariableInfo in target:
            variables.update(target[platform_common.TemplateVariableInfo].variables)
    located = _labels(attrs, "srcs", "hdrs", "deps", "data", "additional_compiler_inputs")

    def own(name):
        # A library's defines are already in its context.
        texts = [] if name == "defines" and hasattr(attrs, "local_defines") else getattr(attrs, name, [])
        return expand_words(ctx, name, texts, located, variables)

    # Sources are left out, so that editing one recompiles no other.
    inputs = depset(
        [src for src in srcs if src.extension not in LANGUAGES],
        transitive = [context.headers for context in contexts] +
                     [target[DefaultInfo].files for target in _labels(attrs, "additional_compiler_inputs")],
    )
    directory = "_sz/%s/%s" % (ctx.label.name, ctx.attr.target or "default")
    flags, units = {}, []
    for src in {src: None for src in srcs if src.extension in LANGUAGES}:
        language = LANGUAGES[src.extension]
        if language not in flags:
            flags[language] = _write_flags(ctx, directory, language, contexts, own)
        bitcode = src if src.extension in ["bc", "pexe"] else None
        if not bitcode and language != "assembly":
            bitcode = ctx.actions.declare_file("%s/%s.bc" % (directory, _name(src)))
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
            run_step(ctx, mnemonic = "SzBitcode", message = "Making bitcode of", step = "bitcode", output = bitcode, unit = unit, source = src, inputs = unit.inputs)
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

def _sources_aspect_impl(target, ctx):
    attrs = ctx.rule.attr
    hidden = _labels(attrs, "implementation_deps")
    deps = hidden + (attrs.deps if type(getattr(attrs, "deps", None)) == "list" else [])

    # What a directory holds is not known until it is built.
    if ctx.rule.kind != "cc_library" or "no-sz" in attrs.tags or any([src.is_directory or src.extension == "asm" for src in ctx.rule.files.srcs]):
        return [merge_sources(deps)]
    srcs = ctx.rule.files.srcs
    contexts = [t[CcInfo].compilation_context for t in [target] + hidden]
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
