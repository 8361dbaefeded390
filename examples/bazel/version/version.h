#pragma once

namespace version {
// The label of the program that this is linked into.
const char *target();
// What --embed_label gives, in a stamped build.
const char *release();
}  // namespace version
