"""What is linked as it is: prebuilt libraries, and those whose sources the aspect cannot compile."""

load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

visibility("private")

# cc_binary always links the C++ library, so an archive may count on it.
_CXX_LIBRARY = ["-Wl,--push-state,--as-needed", "-lstdc++", "-Wl,--pop-state"]

def _runfiles_dir(ctx, file):
    """Returns the directory of a File within a tree of runfiles, as a list."""
    parts = file.short_path.split("/")[:-1]
    return parts[1:] if parts[:1] == [".."] else [ctx.workspace_name] + parts

def _search_paths(ctx, executable, library):
    """Returns where a library is from the executable: in bazel-out, in runfiles, and in its own runfiles."""
    return ["/".join(["$ORIGIN"] + parts) for parts in [
        [".."] * len(executable.dirname.split("/")) + [library.dirname],
        [".."] * len(_runfiles_dir(ctx, executable)) + _runfiles_dir(ctx, library),
        [executable.basename + ".runfiles"] + _runfiles_dir(ctx, library),
    ]]

def collect_libraries(ctx, executable, sources):
    """Finds what the deps add to a link.

    Args:
      ctx: the rule's.
      executable: the File to be linked.
      sources: the deps' SourcesInfo.

    Returns:
      A struct of the link's flags and inputs, the prebuilt list for the manifest, and the shared libraries.
    """
    compiled = {label: None for label in sources.compiled.to_list()}
    objects = sources.objects.to_list()
    flags, user_flags, inputs, shared = [o.path for o in objects], [], list(objects), []
    prebuilt = [{"path": o.path} for o in objects]
    linker_inputs = depset(order = "topological", transitive = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps])
    for linker_input in linker_inputs.to_list():
        user_flags += linker_input.user_link_flags
        inputs += linker_input.additional_inputs
        for library in linker_input.libraries:
            archive = library.pic_static_library or library.static_library
            file = archive or library.interface_library or library.dynamic_library
            if not file or linker_input.owner in compiled and (library.objects or library.pic_objects):
                continue
            inputs.append(file)
            prebuilt.append({"path": file.path, "whole": library.alwayslink})
            if archive:
                flags += ["-Wl,--whole-archive", file.path, "-Wl,--no-whole-archive"] if library.alwayslink else [file.path]
                continue

            # Given by its path, a library without a soname would be looked for at that path.
            flags += ["-L" + file.dirname, "-l:" + file.basename]
            if library.dynamic_library:
                shared.append(library.dynamic_library)
    paths = {path: None for library in shared for path in _search_paths(ctx, executable, library)}
    return struct(
        flags = flags + [word for path in paths for word in ["-Xlinker", "-rpath=" + path]] + user_flags + (_CXX_LIBRARY if prebuilt else []),
        inputs = depset(inputs),
        prebuilt = prebuilt,
        shared = shared,
    )
