"""The build settings that override a target's sides and selection."""

load(":providers.bzl", "SettingInfo")

visibility("//")

_STRINGS = ["good", "bad", "split"]
_PATTERNS = ["include", "exclude", "include_data"]

def _setting_impl(ctx):
    return [SettingInfo(value = ctx.build_setting_value)]

_string_flag = rule(_setting_impl, build_setting = config.string(flag = True))

# Repeated rather than split at commas, which f(int, int) has.
_patterns_flag = rule(_setting_impl, build_setting = config.string_list(flag = True, repeatable = True))

# buildifier: disable=unnamed-macro
def declare_settings():
    """Declares the settings, in the root package."""
    for name in _STRINGS:
        _string_flag(name = name, build_setting_default = "", visibility = ["//visibility:public"])
    for name in _PATTERNS:
        _patterns_flag(name = name, build_setting_default = [], visibility = ["//visibility:public"])

SETTING_ATTRS = {"_" + name: attr.label(default = Label("//:" + name)) for name in _STRINGS + _PATTERNS}

def effective_settings(ctx):
    """Applies the settings.

    Args:
      ctx: the rule's.

    Returns:
      A struct of the attributes that have settings, and as overrides the flags that were given for the sides.
    """
    given = {name: getattr(ctx.attr, "_" + name)[SettingInfo].value for name in _STRINGS + _PATTERNS}

    # A selection is replaced as a whole, or the target's exclude would win over the user's include.
    selects = any([given[name] for name in _PATTERNS])
    overrides = ["--@sz//:%s=%s" % (name, given[name]) for name in _STRINGS if given[name]]
    return struct(overrides = overrides, **dict(
        [(name, given[name] or getattr(ctx.attr, name)) for name in _STRINGS] +
        [(name, given[name] if selects else getattr(ctx.attr, name)) for name in _PATTERNS],
    ))
