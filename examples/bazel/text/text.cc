#include <text.h>

#include <stdexcept>

#include "text/separator.h"

extern "C" char hex_digit(unsigned nibble);

namespace text {

std::string take_field(std::string &line) {
  size_t end = line.find(SEPARATOR);
  if (end == std::string::npos) throw std::invalid_argument("too few fields");
  std::string field = line.substr(0, end);
  line.erase(0, end + 1);
  return field;
}

std::string hex(uint32_t number) {
  std::string digits;
  for (int shift = 28; shift >= 0; shift -= 4) digits += hex_digit(number >> shift & 15);
  return digits;
}

}  // namespace text
