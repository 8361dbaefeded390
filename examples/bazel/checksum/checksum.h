#pragma once
#include <cstdint>
#include <string>

namespace checksum {
uint32_t adler32(const std::string &text);
uint32_t crc32(const std::string &text);
uint32_t fnv1a(const std::string &text);
}  // namespace checksum
