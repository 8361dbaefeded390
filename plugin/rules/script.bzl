"""Shell scripts that rules write."""

visibility("private")

def shell_word(word):
    """Quotes a word for sh."""
    return "'%s'" % word.replace("'", "'\\''")

def executable_script(ctx, text, runfiles):
    """Returns the DefaultInfo of a target whose executable is a script."""
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(script, text, is_executable = True)
    return DefaultInfo(executable = script, runfiles = runfiles)
