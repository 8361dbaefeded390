// Checks the sums in a file whose lines are ALGORITHM;SUM;TEXT.
#include <text.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "checksum/checksum.h"

uint32_t sum_by(const std::string &algorithm, const std::string &text) {
  if (algorithm == "adler32") return checksum::adler32(text);
  return algorithm == "crc32" ? checksum::crc32(text) : checksum::fnv1a(text);
}

bool holds(std::string line) {
  std::string algorithm = text::take_field(line), expected = text::take_field(line);
  std::string actual = text::hex(sum_by(algorithm, line));
  std::printf("%s of '%s' is %s, expected %s\n", algorithm.c_str(), line.c_str(), actual.c_str(), expected.c_str());
  return actual == expected;
}

int main(int argc, char **argv) {
  const char *count = std::getenv("LEDGER_LINES");
  if (argc < 2 || !count) return 2;
  std::ifstream file(argv[1]);
  int held = 0;
  for (std::string line; std::getline(file, line);) held += holds(line);
  return held != std::atoi(count);
}
