"""Attributes' text, expanded as Bazel's own rules do it."""

visibility("private")

def expand(ctx, name, text, targets, variables = {}):
    """Returns an attribute's text with its $(location)s and Make variables replaced."""
    distinct_targets = {target.label: target for target in targets}.values()
    located = ctx.expand_location(text, distinct_targets)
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
