#include <gtest/gtest.h>

#include <cstring>

#include "checksum/checksum.h"
#include "version/version.h"

const char kFox[] = "The quick brown fox jumps over the lazy dog";

TEST(Sums, Adler32) { EXPECT_EQ(checksum::adler32(kFox), 0x5bdc0fdau); }
TEST(Sums, Crc32) { EXPECT_EQ(checksum::crc32(kFox), 0x414fa339u); }
TEST(Version, NamesThisTest) { EXPECT_NE(std::strstr(version::target(), "//sums:sums_test"), nullptr); }
