#include <cstdio>
#include <functional>

void through_peer(const std::function<void()> &f) {
  try {
    f();
  } catch (int) {
    printf("peer ");
    throw;
  }
}

static volatile long seed = 3;

// The unwinder must restore what the frames below saved of these.
long peer_keeps_registers(void (*f)(int)) {
  long a = seed, b = seed * 2, c = seed * 3, d = seed * 5, e = seed * 7;
  try {
    f(1);
  } catch (...) {
    return a ^ b << 4 ^ c << 8 ^ d << 12 ^ e << 16;
  }
  return a + b + c + d + e;
}
