"""The build settings that override a target's sides and selection."""

load(":providers.bzl", "SettingInfo")
load(":root.bzl", "ROOT")

visibility("//")

_STRINGS = ["good", "bad", "split"]
_PATTERNS = ["include", "exclude", "include_data"]

def _setting_impl(ctx):
    return [SettingInfo(value = ctx.build_setting_value)]

_string_flag = rule(_setting_impl, build_setting = config.string(flag = True))

# The flag is repeated rather than split at commas, since a pattern such as f(int, int) has them.
_patterns_flag = rule(_setting_impl, build_setting = config.string_list(flag = True, repeatable = True))

def _native_setting_impl(ctx):
    return [SettingInfo(value = ctx.attr.value)]

# A rule can read one of Bazel's own flags only through a select.
_native_setting = rule(_native_setting_impl, attrs = {"value": attr.bool()})

# buildifier: disable=unnamed-macro
def declare_settings():
    """Declares the settings, in the root package."""
    for name in _STRINGS:
        _string_flag(name = name, build_setting_default = "", visibility = ["//visibility:public"])
    for name in _PATTERNS:
        _patterns_flag(name = name, build_setting_default = [], visibility = ["//visibility:public"])
    native.config_setting(name = "internal_is_stamped", values = {"stamp": "1"})
    _native_setting(
        name = "internal_stamp",
        value = select({":internal_is_stamped": True, "//conditions:default": False}),
        visibility = ["//visibility:public"],
    )

SETTING_ATTRS = {"_" + name: attr.label(default = Label(ROOT + ":" + name)) for name in _STRINGS + _PATTERNS}

def effective_settings(ctx):
    """Applies the settings.

    Args:
      ctx: the rule's context.

    Returns:
      A struct with the value of each attribute that has a setting. Its field `overrides` lists the flags
      that were given for the sides and the split.
    """
    given = {name: getattr(ctx.attr, "_" + name)[SettingInfo].value for name in _STRINGS + _PATTERNS}
    values = {}
    overrides = []
    for name in _STRINGS:
        values[name] = given[name] or getattr(ctx.attr, name)
        if given[name]:
            overrides.append("--@sz//:%s=%s" % (name, given[name]))

    # A selection is replaced as a whole, or the target's exclude would win over the user's include.
    selection_given = any([given[name] for name in _PATTERNS])
    for name in _PATTERNS:
        values[name] = given[name] if selection_given else getattr(ctx.attr, name)
    return struct(overrides = overrides, **values)
