#pragma once
#include <cstdint>
#include <string>

namespace text {
// Removes the first field from a line, and returns it. Throws if the line has only one.
std::string take_field(std::string &line);
std::string hex(uint32_t number);
}  // namespace text
