"""The providers that the rules share."""

visibility("private")

SourcesInfo = provider(
    doc = "What the aspect finds in a cc_library and all that it depends on.",
    fields = {
        "compiled": "depset of the Labels of the libraries whose sources are in `units`",
        "objects": "depset of the .o Files in their srcs",
        "units": "depset of the sources, as `declare_units` describes them",
    },
)

SearchInfo = provider(
    doc = "What a search needs of an sz_test.",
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
