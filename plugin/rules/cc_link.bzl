"""Turns the link of a cc_test into that of its hybrids.

Each object, archive and shared library that Bazel builds from sources gives way to those sources, and the
rest of the command line stays. With one library that is built and one that is not:

    gcc -o t -fuse-ld=gold t.o -lpkg_Slibsum -lz    becomes    t.cc sum.cc, and the flags -fuse-ld=gold -lz

So a hybrid is one executable, even if the test has shared libraries. Each source remembers its library, and
internal/bazel/loader.go makes up for what the dynamic loader would have done.
"""

visibility("private")

_START_LIB = "-Wl,--start-lib"
_END_LIB = "-Wl,--end-lib"
_WHOLE = ["-Wl,-whole-archive", "-Wl,--whole-archive"]
_NOT_WHOLE = ["-Wl,-no-whole-archive", "-Wl,--no-whole-archive"]
_BRACKETS = [_START_LIB, _END_LIB] + _WHOLE + _NOT_WHOLE

# Only gcc knows the first, and the second strips what sanitizers and debuggers read.
_UNWANTED = ["-pass-exit-codes", "-Wl,-S"]

def _is_library(path):
    return path.endswith((".o", ".a", ".lo", ".so", ".ifso")) or ".so." in path.rpartition("/")[2]

def _replaced_step(steps, file):
    """Returns the step that makes a File, through any symlink, if sources can take the File's place."""
    step = steps.get(file)
    if step and step.kind == "symlink":
        step = steps.get(step.inputs.to_list()[0])
    if not step or step.source:
        return step
    inputs = step.inputs.to_list()

    # What a directory holds is not known until it is built.
    has_directory = any([input.is_directory for input in inputs])
    has_sources = any([input in steps and steps[input].kind in ["compile", "archive"] for input in inputs])
    return step if has_sources and not has_directory else None

def _inputs_by_word(step):
    """Returns a step's inputs, by each word that may name one on its command line."""
    files = {}
    for file in step.inputs.to_list():
        files[file.path] = file
        if file.extension in ["so", "ifso"] and file.basename.startswith("lib"):
            files["-l" + file.basename[len("lib"):-len("." + file.extension)]] = file
        if _is_library(file.path):
            files["-l:" + file.basename] = file
    return files

def _words(step):
    """Returns a step's arguments but its output. Each -l and -L is joined to its value."""
    words = []
    for word in step.argv[1:]:
        if words and words[-1] == "-o":
            words.pop()
        elif words and words[-1] in ["-l", "-L"]:
            words[-1] += word
        elif word not in _UNWANTED:
            words.append(word)
    return words

def _is_for_program(word):
    """Returns whether a word of a shared library's link also belongs in that of a program with its code."""
    if word.startswith("-"):
        return word.startswith(("-l", "-L", "-Wl,-rpath,/")) or word in _BRACKETS + ["-pthread"]
    return _is_library(word)

def _add_flag(link, word):
    if word == _END_LIB and link.flags[-1:] == [_START_LIB]:
        link.flags.pop()
    else:
        link.flags.append(word)

def _add_prebuilt(link, word, file, whole):
    link.flags.append(word)
    link.prebuilt.append({"path": file.path, "whole": whole})

def _add_source(link, step, library, optional):
    """Adds a source once, though several libraries may have it."""
    old = link.sources.get(step.output)
    if not old or (old.optional and not optional):
        link.sources[step.output] = struct(step = step, library = library, optional = optional)

def _add_archive(link, steps, archive, library, whole):
    files = _inputs_by_word(archive)
    for member in [files[word] for word in archive.argv if word in files and _is_library(word)]:
        step = _replaced_step(steps, member)
        if step:
            _add_source(link, step, library, optional = not whole)
        else:
            _add_prebuilt(link, member.path, member, whole)
            link.inputs.append(member)

def _add_command(link, steps, command, library):
    """Adds the link of the test, or that of one of its shared libraries. Returns the links of those that it uses."""
    files = _inputs_by_word(command)
    shared = []
    in_lib = False
    whole = False
    for word in _words(command):
        if library and not _is_for_program(word):
            continue
        in_lib = word == _START_LIB or (in_lib and word != _END_LIB)
        whole = word in _WHOLE or (whole and word not in _NOT_WHOLE)
        step = _replaced_step(steps, files.get(word))
        if word not in files:
            _add_flag(link, word)
        elif not step:
            _add_prebuilt(link, word, files[word], whole)
        elif step.source:
            _add_source(link, step, library, optional = in_lib and not whole)
        elif step.kind == "archive":
            _add_archive(link, steps, step, library, whole)
        else:
            shared.append(step)
    link.inputs.extend(other_inputs(steps, command))
    return shared

def other_inputs(steps, step):
    """Returns those inputs of a step that hybrids still need: not what sources replace, nor its file of arguments."""
    return [
        file
        for file in step.inputs.to_list()
        if not _replaced_step(steps, file) and (file.is_source or file.extension != "params")
    ]

def translate_link(steps, test_link):
    """Finds what a test is linked from.

    Args:
      steps: the steps behind the test, by output.
      test_link: the one that links it.

    Returns:
      A struct of the link's flags and inputs, the prebuilt list for the manifest, and the sources. Those are
      a dict of structs with step, optional and library, in the order in which the loader looks for symbols.
    """
    link = struct(flags = [], inputs = [], prebuilt = [], sources = {})
    queue = _add_command(link, steps, test_link, library = "")
    seen = {step.output: None for step in queue}
    for i in range(len(steps)):  # Starlark has no while
        if i == len(queue):
            break
        for step in _add_command(link, steps, queue[i], library = queue[i].output.short_path):
            if step.output not in seen:
                seen[step.output] = None
                queue.append(step)
    if queue:
        link.flags.append("-Wl,--export-dynamic")  # dlsym and plugins could see the libraries' symbols
    return link
