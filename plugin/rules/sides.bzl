"""The two sides, and each one's objects."""

load(":actions.bzl", "run_step")
load(":expand.bzl", "expand")
load(":script.bzl", "shell_word")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

def parse_side(ctx, name, text):
    """Reads a SPEC.

    Args:
      ctx: the rule's.
      name: good or bad.
      text: the SPEC, before expansion.

    Returns:
      A struct of name, spec, its first word as program, whether it takes_ir and is a plugin, and its
      tools and their tool_paths.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    words = ctx.tokenize(expand(ctx, name, text.replace("\n", " "), ctx.attr.tools))
    if not words:
        fail("%s is empty: give a SPEC such as 'llc -O2'" % name)
    program = words[0]
    plugin = program == "sz" or program.startswith("plugin:")
    if program == "llc" and toolchain.llc.executable.path != toolchain.clang.executable.dirname + "/llc":
        words[0] = toolchain.llc.executable.path

    # A side has only the tools that it may run, so that changing one leaves the other side alone.
    named = ctx.attr.tools if "$(" in text else []
    return struct(
        name = name,
        spec = " ".join([word if all([c.isalnum() or c in "-_=+:,./" for c in word.elems()]) and word else shell_word(word) for word in words]),
        program = program,
        plugin = plugin,
        takes_ir = plugin or "llc" in program.split("/")[-1],
        tools = ([toolchain.plugin] if plugin else []) +
                [tool[DefaultInfo].files for tool in named] +
                [tool[DefaultInfo].files_to_run for tool in named if tool[DefaultInfo].files_to_run.executable],
        tool_paths = [file.path for tool in named for file in tool[DefaultInfo].files.to_list()],
    )

def _object(ctx, unit, side, mixing = ""):
    output = ctx.actions.declare_file("_sz/%s/%s/%s.o" % (ctx.label.name, side.name + ("-mixable" if mixing else ""), unit.name))
    private = ctx.actions.declare_file(output.basename + ".private", sibling = output) if mixing else None
    translates = side.takes_ir and unit.bitcode != None and not mixing
    run_step(
        ctx,
        mnemonic = "SzTranslate" if translates else "SzCompile",
        message = "Compiling the %s side's" % side.name,
        step = side.name,
        output = output,
        unit = unit,
        source = unit.bitcode if translates else unit.source,
        inputs = depset() if translates else unit.inputs,
        sides = [side],
        flags = {"mixing": mixing, "private": private} if mixing else {},
        worker = translates,
    )
    return output, private

def _ties(ctx, unit, good, bad, split):
    """Returns the File that says which functions the sides disagree on, or None if there can be none."""
    same_ir = good.takes_ir and bad.takes_ir
    one_llvm = good.program in ["sz", "llc"] and bad.program in ["sz", "llc"] and unit.language != "ir"
    if split == "files" or unit.language == "assembly" or same_ir and (one_llvm or good.program == bad.program and not good.program.startswith("plugin:")):
        return None
    output = ctx.actions.declare_file("_sz/%s/ties/%s.json" % (ctx.label.name, unit.name))
    run_step(
        ctx,
        mnemonic = "SzTies",
        message = "Comparing the sides' conventions for",
        step = "ties",
        output = output,
        unit = unit,
        source = unit.bitcode if same_ir else unit.source,
        inputs = depset() if same_ir else unit.inputs,
        sides = [good, bad],
        flags = {"split": split},
        worker = same_ir,
    )
    return output

def _distinct(units):
    """Numbers the later builds of a source that several libraries have."""
    seen, result = {}, []
    for unit in units:
        seen[unit.name] = seen.get(unit.name, 0) + 1
        fields = {field: getattr(unit, field) for field in dir(unit) if field not in ["to_json", "to_proto"]}
        result.append(unit if seen[unit.name] == 1 else struct(**dict(fields, name = "%s#%d" % (unit.name, seen[unit.name]))))
    return result

def declare_objects(ctx, units, good, bad, split):
    """Declares all that the sides can make of each source. Bazel builds only what is asked for.

    Args:
      ctx: the rule's.
      units: the sources.
      good: that side.
      bad: that side.
      split: how finely to mix.

    Returns:
      A list of structs, with unit, ties, and good and bad, each of which has plain, mixable and private.
    """
    same_ir = good.takes_ir and bad.takes_ir
    if split not in ["", "functions", "files"] + ([] if same_ir else ["inlined"]):
        fail("split is %s, but it must be functions or files, or with a compiler as a side inlined" % split)
    mixing = "" if same_ir or split == "files" else split or "functions"
    products = []
    for unit in _distinct(units):
        objects = {}
        for side in [good, bad]:
            plain, _ = _object(ctx, unit, side)
            mixable, private = _object(ctx, unit, side, mixing) if mixing and unit.language != "assembly" else (plain, None)
            objects[side.name] = struct(plain = plain, mixable = mixable, private = private)
        if mixing and unit.language == "assembly":  # two assemblers' objects always differ
            objects["bad"] = struct(plain = objects["bad"].plain, mixable = objects["good"].plain, private = None)
        products.append(struct(unit = unit, ties = _ties(ctx, unit, good, bad, split), **objects))
    return products
