// A linkstamp: each program compiles this for itself, and Bazel defines the macros.
#include "version/version.h"

const char *version::target() { return G3_TARGET_NAME; }
const char *version::release() { return BUILD_EMBED_LABEL; }
