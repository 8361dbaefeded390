"""Attributes' text, expanded as Bazel's own rules do it."""

visibility("private")

def expand(ctx, name, text, targets, variables = {}):
    """Returns an attribute's text with its $(location)s and Make variables replaced."""
    unique = {target.label: target for target in targets}.values()
    return ctx.expand_make_variables(name, ctx.expand_location(text, unique), variables)

def expand_words(ctx, name, texts, targets, variables = {}):
    """Expands a list such as copts, and splits each entry as a shell would."""
    if name in ["copts", "conlyopts", "cxxopts"] and "no_copts_tokenization" in ctx.features:
        return [expand(ctx, name, text, targets, variables) for text in texts]
    return [word for text in texts for word in ctx.tokenize(expand(ctx, name, text, targets, variables))]

def in_runfiles(text):
    """Gives $(location) the meaning that it has in args and env."""
    return text.replace("$(location ", "$(rootpath ").replace("$(locations ", "$(rootpaths ")
