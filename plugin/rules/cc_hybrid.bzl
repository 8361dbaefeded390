"""A cc_test, built again as an sz_test would be. sz_bisect and `szbisect -bazel` declare it."""

load(":binary.bzl", "SIDE_ATTRS")
load(":cc_link.bzl", "other_inputs", "translate_link")
load(":cc_steps.bzl", "cc_steps_aspect")
load(":libraries.bzl", "rpath_flags")
load(":manifest.bzl", "label_text")
load(":program.bzl", "describe_program", "describe_test", "link_program", "search_providers")
load(":providers.bzl", "CcStepsInfo", "CcTestInfo", "SearchInfo")
load(":sources.bzl", "LANGUAGES", "declare_unit", "name_of")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

# These check or record which headers are included, and fit only the toolchain's own compiler.
_HEADER_CHECKS = ("-fno-canonical-system-headers", "-fmodule-map-file=", "-fmodule-name=", "-fmodules-strict-decluse")

def _declare_unit(ctx, steps, source):
    """Describes a source with the flags that Bazel compiles it with. szbuild drops those that name outputs."""
    step = source.step
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    args = ctx.actions.args()
    args.add_all(toolchain.copts)
    if LANGUAGES[step.source.extension] == "c++":
        args.add_all(toolchain.cxxopts)
    args.add_all([word for word in step.argv[1:] if not word.startswith(_HEADER_CHECKS)])
    directory = "_sz/%s/%s" % (ctx.label.name, name_of(step.output))
    flags = ctx.actions.declare_file(directory + "/flags")
    ctx.actions.write(flags, args)

    # A linkstamp has all the link's inputs, so that it is compiled again for each link.
    inputs = depset(other_inputs(steps, step)) if step.kind == "linkstamp" else step.inputs
    return declare_unit(
        ctx,
        directory,
        step.source,
        flags = flags,
        inputs = depset(transitive = [inputs, step.headers]),
        optional = source.optional,
        library = source.library,
    )

def _runfiles(ctx, test):
    """Returns the test's runfiles without its executable, which no probe may run in place of a hybrid."""
    all = ctx.attr.test[DefaultInfo].default_runfiles
    return ctx.runfiles(
        [file for file in all.files.to_list() if file != test.link.output],
        symlinks = all.symlinks,
        root_symlinks = all.root_symlinks,
    )

def _rebuild(ctx, executable, test):
    steps = {step.output: step for step in ctx.attr.test[CcStepsInfo].steps.to_list()}
    link = translate_link(steps, test.link)
    if not link.sources:
        fail("%s is linked from no object of a C or C++ source: is link-time optimisation on?" % test.label)
    runfiles = _runfiles(ctx, test)
    shared = [file for file in runfiles.files.to_list() if file.short_path.startswith("_solib_")]
    program = describe_program(
        ctx,
        label = test.label,
        units = [_declare_unit(ctx, steps, source) for source in link.sources.values()],
        libraries = struct(inputs = depset(link.inputs), prebuilt = link.prebuilt, shared = shared),
        link_flags = link.flags + rpath_flags(ctx, executable, shared),
        variables = {"CC": test.link.argv[0]},
        identities = ctx.attr.identities,
    )
    built = link_program(ctx, executable, program, runfiles, test.env)
    description = describe_test(ctx, built, test.scheduling, test.args) | dict(
        binary = test.link.output.short_path,
        shards = test.shards,
    )

    # Tags such as no-sandbox and requires-network say how the test must run.
    requirements = testing.ExecutionInfo({tag: "" for tag in test.scheduling.tags})
    return search_providers(ctx, built, description) + [requirements]

def _forward(ctx, executable):
    """Stands for an sz_test. The macro that declares this rule cannot tell which kind of test it is given."""
    test = ctx.attr.test
    if ctx.attr.given:
        fail("%s is for a cc_test: set it on the sz_test %s instead" % (ctx.attr.given[0], test.label))
    ctx.actions.symlink(output = executable, target_file = test[DefaultInfo].files_to_run.executable)
    return [
        DefaultInfo(executable = executable, runfiles = test[DefaultInfo].default_runfiles),
        test[SearchInfo],
        test[SearchInfo].environment,
    ]

def _cc_hybrid_test_impl(ctx):
    executable = ctx.actions.declare_file(ctx.label.name)
    if SearchInfo in ctx.attr.test:
        return _forward(ctx, executable)
    if CcTestInfo not in ctx.attr.test:
        label = label_text(ctx.attr.test.label)
        fail("test must be an sz_test or a cc_test without the tag no-sz, and %s is neither" % label)
    return _rebuild(ctx, executable, ctx.attr.test[CcTestInfo])

cc_hybrid_test = rule(
    implementation = _cc_hybrid_test_impl,
    test = True,
    attrs = dict(
        SIDE_ATTRS,
        test = attr.label(mandatory = True, aspects = [cc_steps_aspect]),
        given = attr.string_list(doc = "The attributes that the user has set."),
        identities = attr.string_dict(doc = "For a side, a text that changes when its untracked programs do."),
    ),
    toolchains = [TOOLCHAIN_TYPE],
)
