"""Where the rules are. szbisect replaces this file in the copy that it brings into a workspace."""

visibility("private")

# The package of the build settings and the toolchain type.
ROOT = "//"
