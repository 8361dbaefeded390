"""The actions. Only this file knows the command line of szbuild in them."""

load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

_WORKER = {
    "requires-worker-protocol": "json",
    "supports-multiplex-sandboxing": "1",
    "supports-multiplex-workers": "1",
    "supports-worker-cancellation": "1",
    "supports-workers": "1",
    "worker-key-mnemonic": "SzTranslate",
}

_COMMON = dict(
    # Compilers then record this as their directory, in place of the checkout's.
    env = {"PWD": "/proc/self/cwd"},
    use_default_shell_env = True,
    toolchain = TOOLCHAIN_TYPE,
)

def base_tools(toolchain):
    """Returns what every action needs."""
    return [toolchain.szbuild, toolchain.clang, toolchain.llc, toolchain.llvm_files]

def run_step(ctx, *, mnemonic, message, step, output, unit, source, inputs, sides = [], flags = {}, worker = False):
    """Has szbuild do one step for one source.

    Args:
      ctx: the context of the rule or the aspect.
      mnemonic: the action's mnemonic.
      message: what the action does, for people.
      step: bitcode, good, bad or ties.
      output: the File to write.
      unit: the source, as `declare_units` describes it.
      source: the File to read: the unit's own, or its bitcode.
      inputs: a depset of the Files that it includes.
      sides: the sides that the step runs, as `parse_side` describes them.
      flags: the step's other flags. The Files among them are outputs.
      worker: whether a persistent worker can do it.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    tools = [tool for side in sides for tool in side.tools]

    # Bazel keeps one worker for each list of start-up flags, and restarts it if its tools differ.
    startup = ["-internal-action", "-llvm=" + toolchain.clang.executable.dirname]
    if any([side.plugin for side in sides]):
        startup.append("-szplugin=" + toolchain.plugin.executable.path)
    startup += ["-tool=" + key for side in sides for key in side.tool_keys]

    step_flags = dict(
        flags,
        step = step,
        name = unit.name,
        source = source,
        flags = unit.flags,
        output = output,
        target = ctx.attr.target,
    )
    for side in sides:
        step_flags[side.name] = side.spec
    args = ctx.actions.args()
    args.use_param_file("@%s", use_always = True)
    args.set_param_file_format("multiline")
    for flag, value in step_flags.items():
        args.add(value, format = "-" + flag + "=%s")

    ctx.actions.run(
        executable = toolchain.szbuild,
        arguments = startup + [args],
        inputs = depset([source, unit.flags], transitive = [inputs]),
        tools = base_tools(toolchain) + tools,
        outputs = [output] + [value for value in flags.values() if type(value) == "File"],
        mnemonic = mnemonic,
        progress_message = "%s %s" % (message, unit.name),
        execution_requirements = _WORKER if worker else {},
        **_COMMON
    )

def _szbuild_args(manifest):
    # Outside a sandbox, szbuild would otherwise read the workspace's sz.yaml.
    return ["-config=/dev/null", "-cache=off", "-internal-manifest=" + manifest.path]

def link(ctx, *, output, manifest, inputs, tools):
    """Weakens the losing definitions, and links."""
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    ctx.actions.run(
        executable = toolchain.szbuild,
        arguments = _szbuild_args(manifest) + ["-o=" + output.path],
        inputs = inputs,
        tools = base_tools(toolchain) + tools,
        outputs = [output],
        mnemonic = "SzLink",
        progress_message = "Linking %{output}",
        **_COMMON
    )

def list_functions(ctx, *, output, manifest, inputs):
    """Writes what szbuild -list prints."""
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    ctx.actions.run_shell(
        command = '"${@:2}" >"$1"',
        arguments = [output.path, toolchain.szbuild.executable.path, "-list"] + _szbuild_args(manifest),
        inputs = inputs,
        tools = base_tools(toolchain),
        outputs = [output],
        mnemonic = "SzList",
        progress_message = "Listing the functions of %{label}",
        **_COMMON
    )
