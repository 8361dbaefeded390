"""What is linked as it is: prebuilt libraries, and those whose sources the aspect cannot compile."""

load(":cc_info.bzl", "CcInfo")
load(":lists.bzl", "unique")

visibility("private")

# cc_binary always links the C++ library, so an archive may count on it.
_CXX_LIBRARY = ["-Wl,--push-state,--as-needed", "-lstdc++", "-Wl,--pop-state"]

def _runfiles_dir(ctx, file):
    """Returns the directory of a File within a tree of runfiles, as a list."""
    parts = file.short_path.split("/")[:-1]
    if parts[:1] == [".."]:  # it is in another repository
        return parts[1:]
    return [ctx.workspace_name] + parts

def _search_paths(ctx, executable, library):
    """Returns where a library is from the executable: in bazel-out, in runfiles, and in its own runfiles."""
    library_dir = _runfiles_dir(ctx, library)
    in_bazel_out = [".."] * len(executable.dirname.split("/")) + [library.dirname]
    in_runfiles = [".."] * len(_runfiles_dir(ctx, executable)) + library_dir
    in_own_runfiles = [executable.basename + ".runfiles"] + library_dir
    return ["/".join(["$ORIGIN"] + parts) for parts in [in_bazel_out, in_runfiles, in_own_runfiles]]

def rpath_flags(ctx, executable, libraries):
    """Returns the flags by which an executable finds its shared libraries."""
    paths = [path for library in libraries for path in _search_paths(ctx, executable, library)]
    return [flag for path in unique(paths) for flag in ["-Xlinker", "-rpath=" + path]]

def _archive_flags(archive, whole):
    if whole:
        return ["-Wl,--whole-archive", archive.path, "-Wl,--no-whole-archive"]
    return [archive.path]

def collect_libraries(ctx, executable, sources):
    """Finds what the deps add to a link.

    Args:
      ctx: the rule's context.
      executable: the File to be linked.
      sources: the deps' SourcesInfo.

    Returns:
      A struct of the link's flags and inputs, the prebuilt list for the manifest, and the shared libraries.
    """
    compiled = {label: None for label in sources.compiled.to_list()}
    objects = sources.objects.to_list()
    flags = [file.path for file in objects]
    prebuilt = [{"path": file.path} for file in objects]
    inputs = objects + ctx.files.additional_linker_inputs
    user_flags = []
    shared = []
    linker_inputs = depset(
        order = "topological",
        transitive = [dep[CcInfo].linking_context.linker_inputs for dep in ctx.attr.deps],
    )
    for linker_input in linker_inputs.to_list():
        user_flags += linker_input.user_link_flags
        inputs += linker_input.additional_inputs
        for library in linker_input.libraries:
            archive = library.pic_static_library or library.static_library
            file = archive or library.interface_library or library.dynamic_library
            built_from_sources = linker_input.owner in compiled and (library.objects or library.pic_objects)
            if not file or built_from_sources:
                continue
            inputs.append(file)
            prebuilt.append({"path": file.path, "whole": library.alwayslink})
            if archive:
                flags += _archive_flags(archive, library.alwayslink)
                continue

            # Given by its path, a library without a soname would be looked for at that path.
            flags += ["-L" + file.dirname, "-l:" + file.basename]
            if library.dynamic_library:
                shared.append(library.dynamic_library)
    flags += rpath_flags(ctx, executable, shared)
    flags += user_flags
    if prebuilt:
        flags += _CXX_LIBRARY
    return struct(
        flags = flags,
        inputs = depset(inputs),
        prebuilt = prebuilt,
        shared = shared,
    )
