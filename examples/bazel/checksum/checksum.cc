#include "checksum/checksum.h"

#include "checksum/util.h"

namespace checksum {

uint32_t adler32(const std::string &text) {
  uint32_t low = 1, high = 0;
  for (unsigned char byte : text) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

uint32_t crc32(const std::string &text) {
  uint32_t crc = ~0u;
  for (unsigned char byte : text) crc = crc_of_byte((crc ^ byte) & 0xff) ^ crc >> 8;
  return ~crc;
}

uint32_t fnv1a(const std::string &text) {
  uint32_t hash = 2166136261;
  for (unsigned char byte : text) hash = (hash ^ byte) * 16777619;
  return hash;
}

}  // namespace checksum
