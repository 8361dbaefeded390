#include "checksum/util.h"

uint32_t crc_of_byte(uint32_t byte) {
  for (int bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ byte >> 1 : byte >> 1;
  return byte;
}
