"""The providers that the rules share."""

visibility("private")

SourcesInfo = provider(
    doc = "What the aspect finds in a cc_library and all that it depends on.",
    fields = {
        "compiled": "depset of the Labels of the libraries whose sources are in `units`",
        "linkstamps": "depset of the linkstamps, as `find_linkstamps` describes them",
        "objects": "depset of the .o Files in their srcs",
        "units": "depset of the sources, as `declare_units` describes them",
    },
)

CcStepsInfo = provider(
    doc = "How Bazel builds a target's C++, and that of all that it links.",
    fields = {"steps": "depset of structs with an action's kind, output, argv, inputs, source and headers"},
)

CcTestInfo = provider(
    doc = "How a cc_test is linked and run.",
    fields = {
        "args": "its args, expanded",
        "env": "its env, expanded",
        "label": "its Label, and not that of an alias",
        "link": "the step that makes its executable",
        "scheduling": "a struct of the other attributes that `describe_test` reads",
        "shards": "its shard_count",
    },
)

SearchInfo = provider(
    doc = "What a search needs of a test.",
    fields = {
        "environment": "the test's RunEnvironmentInfo",
        "files": "depset of the manifest and every File that it names",
        "manifest": "the File for szbisect",
        "runfiles": "the test's runfiles, without its executable",
        "szbisect": "the toolchain's szbisect, as a FilesToRunProvider",
        "szbuild": "the toolchain's szbuild, as a FilesToRunProvider",
    },
)

SettingInfo = provider(doc = "A build setting.", fields = ["value"])
