"""Manifests, which describe a target to szbuild and szbisect. internal/bazel reads them."""

load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

_VERSION = 1

def write_manifest(ctx, program, purpose, kinds, test = None):
    """Writes a manifest that names no more than its reader needs, so that no more is built.

    Args:
      ctx: the rule's.
      program: a struct of its settings, good and bad sides, products, libraries and link_flags.
      purpose: a word for the file's name.
      kinds: the objects to name, as pairs of a side and plain or mixable.
      test: for a search, how the test runs.

    Returns:
      The manifest, and a depset of it with the objects and libraries that it names.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    manifest = ctx.actions.declare_file("_sz/%s/%s.json" % (ctx.label.name, purpose))
    inputs, files = [manifest], []
    for product in program.products:
        unit = product.unit
        file = {"bad": {}, "flags": unit.flags.path, "good": {}, "name": unit.name, "optional": unit.optional, "source": unit.source.path}
        inputs.append(unit.flags)
        for side, kind in kinds:
            for field in [kind] + (["private"] if kind == "mixable" else []):
                made = getattr(getattr(product, side), field)
                if made:
                    inputs.append(made)
                    file[side][field] = made.path
        if product.ties and ("bad", "mixable") in kinds:
            inputs.append(product.ties)
            file["ties"] = product.ties.path
        if unit.language == "ir":  # it says which machine it is for
            inputs.append(unit.source)
        files.append(file)
    ctx.actions.write(manifest, json.encode(dict(
        version = _VERSION,
        path = manifest.path,
        label = str(ctx.label).lstrip("@") if not ctx.label.workspace_name else str(ctx.label),
        rules = Label("//:all").workspace_name,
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
    )))
    return manifest, depset(inputs, transitive = [program.libraries.inputs] + [depset(ctx.files.additional_linker_inputs)])
