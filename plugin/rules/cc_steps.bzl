"""Reads how Bazel builds a cc_test, from the actions that it and its libraries have registered.

Their command lines have all that the attributes, the features and the C++ toolchain come to, so none
of that is worked out again here. The aspect registers no action, and none of those that it reads is run for it.
"""

load(":cc_info.bzl", "CcInfo")
load(":expand.bzl", "expand_words", "in_runfiles", "make_variables", "targets_in")
load(":providers.bzl", "CcStepsInfo", "CcTestInfo")
load(":sources.bzl", "LANGUAGES")

visibility("private")

# The attributes by which code reaches a link.
_LINKED = [
    "_default_malloc",
    "deps",
    "dynamic_deps",
    "implementation_deps",
    "link_extra_lib",
    "malloc",
    "shared_library",
    "srcs",
    "static_library",
]

_KINDS = {
    "CppArchive": "archive",
    "CppCompile": "compile",
    "CppLink": "link",
    "CppLinkstampCompile": "linkstamp",
    "SolibSymlink": "symlink",
}

def _headers(target, rule):
    """Returns all that a target's sources may include. An action's inputs shrink to what its last run included."""
    libraries = [target] + targets_in(rule.attr, "implementation_deps")
    return depset(transitive = [
        library[CcInfo].compilation_context.headers
        for library in libraries
        if CcInfo in library
    ])

def _source_of(action, argv, srcs):
    """Returns the File that an action compiles, or None if no side could compile it."""
    if "-c" not in argv[:-1]:
        return None
    path = [argv[i + 1] for i in range(len(argv) - 1) if argv[i] == "-c"][-1]
    if path.rpartition(".")[2] not in LANGUAGES:
        return None
    return srcs.get(path) or {file.path: file for file in action.inputs.to_list()}.get(path)

def _read_steps(target, rule):
    """Returns a struct for each output of a target's C++ actions."""
    srcs = {file.path: file for file in getattr(rule.files, "srcs", [])}
    headers = _headers(target, rule)
    steps = []
    for action in target.actions:
        kind = _KINDS.get(action.mnemonic)
        if not kind:
            continue
        argv = tuple(action.argv or [])
        source = None
        if kind in ["compile", "linkstamp"]:
            source = _source_of(action, argv, srcs)
            if not source:
                continue
        fields = dict(kind = kind, argv = argv, inputs = action.inputs, source = source, headers = headers)
        steps += [struct(output = output, **fields) for output in action.outputs.to_list()]
    return steps

def _test_properties(exec_properties):
    """Leaves out the properties of the groups that only a cc_test has, such as cpp_link."""
    return {key: value for key, value in exec_properties.items() if "." not in key or key.startswith("test.")}

def _describe_test(target, ctx, link):
    attrs = ctx.rule.attr
    located = [target] + targets_in(attrs, "srcs", "deps", "data")
    environment = target[RunEnvironmentInfo] if RunEnvironmentInfo in target else RunEnvironmentInfo()
    return CcTestInfo(
        label = target.label,
        link = link,
        args = expand_words(ctx, "args", [in_runfiles(arg) for arg in attrs.args], located, make_variables(attrs)),
        env = environment.environment,
        scheduling = struct(
            env_inherit = environment.inherited_environment,
            size = attrs.size,
            timeout = attrs.timeout,
            tags = attrs.tags + (["local"] if attrs.local else []),
            exec_properties = _test_properties(attrs.exec_properties),
            exec_compatible_with = attrs.exec_compatible_with,
        ),
        shards = attrs.shard_count,
    )

def _cc_steps_aspect_impl(target, ctx):
    is_searched = "no-sz" not in ctx.rule.attr.tags
    steps = _read_steps(target, ctx.rule) if is_searched else []
    inherited = [dep[CcStepsInfo].steps for dep in targets_in(ctx.rule.attr, *_LINKED) if CcStepsInfo in dep]
    providers = [CcStepsInfo(steps = depset(steps, transitive = inherited))]
    executable = target[DefaultInfo].files_to_run.executable
    links = [step for step in steps if step.kind == "link" and step.output == executable]
    if links and ctx.rule.kind.endswith("_test"):
        providers.append(_describe_test(target, ctx, links[0]))
    return providers

cc_steps_aspect = aspect(
    implementation = _cc_steps_aspect_impl,
    doc = "Collects the C++ actions behind a target, and describes it if it is a test that one of them links.",
    attr_aspects = _LINKED,
)
