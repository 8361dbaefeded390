"""The two sides, and each one's objects.

A side makes up to two objects of a source. The plain one is what an ordinary build makes. The mixable
one is for hybrids, and is a separate object only if a side is a compiler rather than a back end.
"""

load(":actions.bzl", "run_step")
load(":expand.bzl", "expand")
load(":script.bzl", "shell_word")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

def _quote_if_needed(word):
    is_safe = word and all([c.isalnum() or c in "-_=+:,./" for c in word.elems()])
    return word if is_safe else shell_word(word)

def parse_side(ctx, name, text, variables, identity):
    """Reads a SPEC.

    Args:
      ctx: the rule's context.
      name: good or bad.
      text: the SPEC, before expansion.
      variables: more Make variables.
      identity: a text that changes when the programs do that Bazel does not track, or None.

    Returns:
      A struct with the fields name, spec, program (the SPEC's first word), plugin (whether that is one),
      takes_ir (whether it is a back end), tools and tool_keys.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    expanded = expand(ctx, name, text.replace("\n", " "), ctx.attr.tools, variables)
    words = ctx.tokenize(expanded)
    if not words:
        fail("%s is empty: give a SPEC such as 'llc -O2'" % name)
    program = words[0]
    plugin = program == "sz" or program.startswith("plugin:")

    # szbuild looks for llc beside clang, so one that is elsewhere needs its path.
    llc_is_beside_clang = toolchain.llc.executable.path == toolchain.clang.executable.dirname + "/llc"
    if program == "llc" and not llc_is_beside_clang:
        words[0] = toolchain.llc.executable.path

    # A side has only the tools that it may run, so that changing one leaves the other side alone.
    named = [tool[DefaultInfo] for tool in ctx.attr.tools] if "$(" in text else []
    tools = [toolchain.plugin] if plugin else []
    tools += [info.files for info in named]
    tools += [info.files_to_run for info in named if info.files_to_run.executable]
    return struct(
        name = name,
        spec = " ".join([_quote_if_needed(word) for word in words]),
        program = program,
        plugin = plugin,
        takes_ir = plugin or "llc" in program.split("/")[-1],
        tools = tools,
        tool_keys = [file.path for info in named for file in info.files.to_list()] + ([identity] if identity else []),
    )

def _declare_object(ctx, unit, side, mixing = ""):
    """Returns a side's object and its .private file. Only a mixable one, for the split `mixing`, has the latter."""
    directory = side.name + "-mixable" if mixing else side.name
    output = ctx.actions.declare_file("_sz/%s/%s/%s.o" % (ctx.label.name, directory, unit.name))
    private = None
    flags = {}
    if mixing:
        private = ctx.actions.declare_file(output.basename + ".private", sibling = output)
        flags = {"mixing": mixing, "private": private}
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
        flags = flags,
        worker = translates,
    )
    return output, private

def _declare_side_objects(ctx, unit, side, mixing):
    plain, _ = _declare_object(ctx, unit, side)
    if not mixing or unit.language == "assembly":
        return struct(plain = plain, mixable = plain, private = None)
    mixable, private = _declare_object(ctx, unit, side, mixing)
    return struct(plain = plain, mixable = mixable, private = private)

def _share_conventions(unit, good, bad):
    """Returns whether the sides are sure to agree on how each function of a source is called."""
    if not (good.takes_ir and bad.takes_ir):
        return False
    one_llvm = good.program in ["sz", "llc"] and bad.program in ["sz", "llc"] and unit.language != "ir"
    one_program = good.program == bad.program and not good.program.startswith("plugin:")
    return one_llvm or one_program

def _declare_ties(ctx, unit, good, bad, split):
    """Returns the File that says which functions the sides disagree on, or None if there can be none."""
    if split == "files" or unit.language == "assembly" or _share_conventions(unit, good, bad):
        return None
    same_ir = good.takes_ir and bad.takes_ir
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

def _renamed(unit, name):
    # In some versions of Bazel, dir() lists a struct's two methods too.
    fields = {field: getattr(unit, field) for field in dir(unit) if field not in ["to_json", "to_proto"]}
    fields["name"] = name
    return struct(**fields)

def _with_distinct_names(units):
    """Renames the later builds of a source that several libraries have, to NAME#2 and so on."""
    counts = {}
    result = []
    for unit in units:
        count = counts.get(unit.name, 0) + 1
        counts[unit.name] = count
        if count == 1:
            result.append(unit)
        else:
            result.append(_renamed(unit, "%s#%d" % (unit.name, count)))
    return result

def declare_objects(ctx, units, good, bad, split):
    """Declares all that the sides can make of each source. Bazel builds only what is asked for.

    Args:
      ctx: the rule's context.
      units: the sources.
      good: the good side.
      bad: the bad side.
      split: how finely to mix.

    Returns:
      A list of structs, with unit, ties, and good and bad, each of which has plain, mixable and private.
    """
    same_ir = good.takes_ir and bad.takes_ir
    is_valid = split in ["", "functions", "files"] or (split in ["inlined", "as-is", "calls"] and not same_ir)
    if not is_valid:
        fail("split is %s, but it must be functions or files, or with a compiler as a side inlined, as-is or calls" % split)

    # The split that the mixable objects are made for, or nothing if the plain ones will do.
    mixing = ""
    if not same_ir and split in ["", "functions", "inlined"]:
        mixing = split or "functions"

    products = []
    for unit in _with_distinct_names(units):
        good_objects = _declare_side_objects(ctx, unit, good, mixing)
        bad_objects = _declare_side_objects(ctx, unit, bad, mixing)
        if mixing and unit.language == "assembly":
            # Two assemblers' objects always differ, so hybrids get the good one from both sides.
            bad_objects = struct(plain = bad_objects.plain, mixable = good_objects.plain, private = None)
        ties = _declare_ties(ctx, unit, good, bad, split)
        products.append(struct(unit = unit, ties = ties, good = good_objects, bad = bad_objects))
    return products
