"""From sources to a hybrid and its search: what sz_binary, sz_test and the copy of a cc_test share."""

load(":actions.bzl", "base_tools", "link", "list_functions")
load(":lists.bzl", "unique")
load(":manifest.bzl", "write_manifest")
load(":providers.bzl", "SearchInfo")
load(":settings.bzl", "effective_settings")
load(":sides.bzl", "declare_objects", "parse_side")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

# Sets of objects for a manifest to name. See write_manifest.
_PLAIN = [("good", "plain"), ("bad", "plain")]
_MIXABLE = [("good", "mixable"), ("bad", "mixable")]
_BAD_ONLY = [("bad", "plain")]

def describe_program(ctx, *, label, units, libraries, link_flags, variables = {}, identities = {}):
    """Returns the struct that write_manifest takes, and declares the objects in it.

    Args:
      ctx: the rule's context.
      label: the target that the program stands for.
      units: its sources.
      libraries: a struct of the link's inputs, the prebuilt list for the manifest, and the shared libraries.
      link_flags: all that follows the objects in a link.
      variables: more Make variables for the SPECs.
      identities: for a side, a text that changes when its untracked programs do.

    Returns:
      A struct with label, settings, good, bad, products, libraries and link_flags.
    """
    settings = effective_settings(ctx)
    good = parse_side(ctx, "good", settings.good, variables, identities.get("good"))
    bad = parse_side(ctx, "bad", settings.bad, variables, identities.get("bad"))
    return struct(
        label = label,
        settings = settings,
        good = good,
        bad = bad,
        products = declare_objects(ctx, units, good, bad, settings.split),
        libraries = libraries,
        link_flags = link_flags + ctx.toolchains[TOOLCHAIN_TYPE].linkopts,
    )

def link_program(ctx, executable, program, runfiles, env):
    """Links the selected hybrid.

    Args:
      ctx: the rule's context.
      executable: the File to write.
      program: what `describe_program` returns.
      runfiles: what it needs when it runs.
      env: its variables.

    Returns:
      A struct of those four, the output groups and the DefaultInfo.
    """

    # With no selection it is the plain bad build, and the good side never runs.
    mixed = program.settings.include or program.settings.exclude or program.settings.include_data
    manifest, inputs = write_manifest(ctx, program, "link", _MIXABLE if mixed else _BAD_ONLY)
    link_tools = [] if program.bad.takes_ir else program.bad.tools
    link(ctx, output = executable, manifest = manifest, inputs = inputs, tools = link_tools)

    functions = ctx.actions.declare_file(ctx.label.name + ".functions")
    manifest, inputs = write_manifest(ctx, program, "list", _MIXABLE)
    list_functions(ctx, output = functions, manifest = manifest, inputs = inputs)

    return struct(
        executable = executable,
        program = program,
        runfiles = runfiles,
        env = env,
        groups = dict(
            bitcode = [product.unit.bitcode for product in program.products if product.unit.bitcode],
            good_objects = [product.good.plain for product in program.products],
            bad_objects = [product.bad.plain for product in program.products],
            functions = [functions],
        ),
        default = DefaultInfo(executable = executable, runfiles = runfiles),
    )

def _runfiles_tree(ctx, runfiles):
    """Returns the path of each runfile, by its place in the tree."""
    here = ctx.workspace_name + "/"
    tree = {here + file.short_path: file.path for file in runfiles.files.to_list()}
    tree |= {here + link.path: link.target_file.path for link in runfiles.symlinks.to_list()}
    return tree | {link.path: link.target_file.path for link in runfiles.root_symlinks.to_list()}

def describe_test(ctx, built, attrs, args):
    """Returns how a test runs, for the manifest of a search, given its attributes and its expanded args."""
    library_dirs = [library.short_path.rpartition("/")[0] or "." for library in built.program.libraries.shared]
    return dict(
        label = str(ctx.label),
        args = args,
        env = ctx.configuration.test_env | built.env,
        inherit = attrs.env_inherit,
        workspace = ctx.workspace_name,
        binary = built.executable.short_path,
        libraryDirs = unique(library_dirs),
        data = [file.path for file in built.runfiles.files.to_list()],
        runfiles = _runfiles_tree(ctx, built.runfiles),
        size = attrs.size,
        timeout = attrs.timeout,
        tags = attrs.tags,
        execProperties = attrs.exec_properties,
        execCompatibleWith = [str(constraint.label) for constraint in attrs.exec_compatible_with],
    )

def _tool_files(tools):
    return [tool if type(tool) == "depset" else depset([tool.executable]) for tool in tools]

def search_groups(search):
    """Returns the output groups for `szbisect -bazel`. With a leading underscore, Bazel's events would hide them."""
    return dict(
        sz_internal_manifest = [search.manifest],
        sz_internal_search = depset(transitive = [search.files, search.runfiles.files]),
    )

def search_providers(ctx, built, test):
    """Returns the providers of a test that can be searched.

    Args:
      ctx: the rule's context.
      built: what `link_program` returns.
      test: what `describe_test` returns.

    Returns:
      A list of providers.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    program = built.program
    manifest, inputs = write_manifest(ctx, program, "search", _PLAIN + _MIXABLE, test = test)

    # A search goes back to the sources for line numbers, for a coarser split, and for -explain.
    units = [product.unit for product in program.products]
    tools = _tool_files(base_tools(toolchain) + program.good.tools + program.bad.tools)
    needed = [inputs] + [unit.inputs for unit in units] + tools
    search = SearchInfo(
        environment = RunEnvironmentInfo(built.env, test["inherit"]),
        files = depset([unit.source for unit in units], transitive = needed),
        manifest = manifest,
        runfiles = built.runfiles,
        szbisect = toolchain.szbisect,
        szbuild = toolchain.szbuild,
    )
    return [built.default, search.environment, OutputGroupInfo(**(built.groups | search_groups(search))), search]
