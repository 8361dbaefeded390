"""Manifests, which describe a target to szbuild and szbisect. internal/bazel reads them."""

load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

_VERSION = 1
_RULES = Label(":manifest.bzl")

def _describe_file(product, kinds):
    """Returns a source's entry in the manifest, and the Files that its reader needs."""
    unit = product.unit
    entry = {
        "bad": {},
        "flags": unit.flags.path,
        "good": {},
        "library": unit.library,
        "name": unit.name,
        "optional": unit.optional,
        "source": unit.source.path,
    }
    inputs = [unit.flags]
    for side, kind in kinds:
        objects = getattr(product, side)
        fields = ["mixable", "private"] if kind == "mixable" else ["plain"]
        for field in fields:
            file = getattr(objects, field)
            if file:
                inputs.append(file)
                entry[side][field] = file.path
    if product.ties and ("bad", "mixable") in kinds:
        inputs.append(product.ties)
        entry["ties"] = product.ties.path
    if unit.language == "ir":  # the reader takes the target machine from it
        inputs.append(unit.source)
    return entry, inputs

def label_text(label):
    """Returns a label as a user writes it: in the main repository, with no @ before it."""
    return str(label) if label.workspace_name else str(label).lstrip("@")

def write_manifest(ctx, program, purpose, kinds, test = None):
    """Writes a manifest that names no more than its reader needs, so that no more is built.

    Args:
      ctx: the rule's context.
      program: what `describe_program` returns.
      purpose: a word for the file's name.
      kinds: the objects to name, as pairs of a side and plain or mixable.
      test: for a search, how the test runs.

    Returns:
      The manifest, and a depset of it with the objects and libraries that it names.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    manifest = ctx.actions.declare_file("_sz/%s/%s.json" % (ctx.label.name, purpose))
    inputs = [manifest]
    files = []
    for product in program.products:
        entry, needed = _describe_file(product, kinds)
        files.append(entry)
        inputs += needed
    content = dict(
        version = _VERSION,
        path = manifest.path,
        label = label_text(program.label),
        isCopy = program.label != ctx.label,
        rules = _RULES.workspace_name,
        rulesPackage = _RULES.package,
        good = program.good.spec,
        bad = program.bad.spec,
        split = program.settings.split,
        target = ctx.attr.target,
        include = program.settings.include,
        exclude = program.settings.exclude,
        includeData = program.settings.include_data,
        llvm = toolchain.clang.executable.dirname,
        plugin = toolchain.plugin.executable.path,
        linkFlags = program.link_flags,
        files = files,
        prebuilt = program.libraries.prebuilt,
        overrides = program.settings.overrides if test else [],
        test = test,
    )
    ctx.actions.write(manifest, json.encode(content))
    return manifest, depset(inputs, transitive = [program.libraries.inputs])
