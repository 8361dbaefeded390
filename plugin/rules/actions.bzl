"""The actions behind the rules: all that knows szbuild's command line."""

visibility("private")

SOURCE_EXTENSIONS = [".c", ".cc", ".cpp", ".cxx", ".ll", ".bc"]
HEADER_EXTENSIONS = [".h", ".hh", ".hpp", ".hxx", ".inc"]

# Bazel builds szplugin in a directory of its own, so szbuild and other plugins find it on PATH.
_RUN_SZBUILD = 'PATH="$PWD/$1:$PATH"; shift; exec "$@"'

def _shell_words(words):
    return " ".join(["'%s'" % word.replace("'", "'\\''") for word in words])

def build_hybrid(actions, *, output, sources, inputs, good, bad, include, exclude, copts, linkopts, szbuild, szplugin, tools):
    """Compiles both sides and links their hybrid.

    Args:
      actions: the rule's ctx.actions.
      output: the executable File to write.
      sources: the Files to compile.
      inputs: those and every File that they include.
      good: the good side's SPEC.
      bad: the bad side's SPEC.
      include: patterns of the functions to take from the bad side.
      exclude: patterns of the functions to take from the good side.
      copts: flags for clang, one word each.
      linkopts: flags for the link, one word each.
      szbuild: that command's File.
      szplugin: that command's File.
      tools: what the SPECs run, as FilesToRunProviders.
    """
    args = actions.args()
    args.add(szplugin.dirname)
    args.add(szbuild)
    args.add("-cache=off")  # Bazel has its own
    args.add("-config=/dev/null")  # outside a sandbox, the workspace's sz.yaml is in sight
    args.add(good, format = "-good=%s")
    args.add(bad, format = "-bad=%s")
    args.add_all(include, format_each = "-include=%s")
    args.add_all(exclude, format_each = "-exclude=%s")
    args.add(_shell_words(copts), format = "-cflags=%s")
    args.add(_shell_words(linkopts), format = "-ldflags=%s")
    args.add(output, format = "-o=%s")
    args.add_all("--", sources)
    actions.run_shell(
        command = _RUN_SZBUILD,
        arguments = [args],
        inputs = inputs,
        tools = [szbuild, szplugin] + tools,
        outputs = [output],
        mnemonic = "SzBuild",
        progress_message = "Building hybrid %{output}",
        use_default_shell_env = True,  # LLVM and the linker are the system's
    )
