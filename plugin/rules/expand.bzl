"""Attributes' text, expanded as Bazel's own rules do it."""

visibility("private")

def _locate_programs(ctx, text, targets):
    """Expands each $(location) of a program with several files, such as an sh_binary, which expand_location refuses."""
    infos = [target[DefaultInfo] for target in targets]
    for call in [piece.partition(")")[0] for piece in text.split("$(")[1:]]:
        function, _, label = call.partition(" ")
        if function not in ["execpath", "location", "rlocationpath", "rootpath"]:
            continue
        paths = ctx.tokenize(ctx.expand_location("$(%ss %s)" % (function, label), targets))
        for info in infos if len(paths) > 1 else []:
            program = info.files_to_run.executable
            if program and len(info.files.to_list()) == len(paths):
                for path in [path for path in paths if path.endswith(program.short_path.removeprefix("../"))]:
                    text = text.replace("$(%s)" % call, path)
    return text

def expand(ctx, name, text, targets, variables = {}):
    """Returns an attribute's text with its $(location)s and Make variables replaced."""
    distinct_targets = {target.label: target for target in targets}.values()
    located = ctx.expand_location(_locate_programs(ctx, text, distinct_targets), distinct_targets)
    return ctx.expand_make_variables(name, located, variables)

def expand_words(ctx, name, texts, targets, variables = {}):
    """Expands a list such as copts, and splits each entry as a shell would.

    Args:
      ctx: the context of the rule or the aspect.
      name: the attribute's name.
      texts: its entries.
      targets: the targets that $(location) may name.
      variables: more Make variables.

    Returns:
      A list of words.
    """
    expanded = [expand(ctx, name, text, targets, variables) for text in texts]
    if name in ["copts", "conlyopts", "cxxopts"] and "no_copts_tokenization" in ctx.features:
        return expanded
    return [word for text in expanded for word in ctx.tokenize(text)]

def in_runfiles(text):
    """Gives $(location) the meaning that it has in args and env."""
    return text.replace("$(location ", "$(rootpath ").replace("$(locations ", "$(rootpaths ")

def targets_in(attrs, *names):
    """Returns the targets in some attributes, which the rule need not have."""
    values = [getattr(attrs, name, None) for name in names]
    lists = [value if type(value) == "list" else [value] for value in values]
    return [target for targets in lists for target in targets if type(target) == "Target"]

def make_variables(attrs):
    """Returns the Make variables of a rule's `toolchains`, which an aspect's context lacks."""
    return {
        name: value
        for target in targets_in(attrs, "toolchains")
        if platform_common.TemplateVariableInfo in target
        for name, value in target[platform_common.TemplateVariableInfo].variables.items()
    }
