// Calls from methods, templates, lambdas, landing pads and COMDAT functions.

#include "shared.h"

namespace {
struct Guard {
  int n;
  ~Guard() { probe(n); }
};

template <class F> int twice(F f) { return f(1) + f(2); }

__attribute__((noinline)) int guarded(int n) {
  Guard guard{n};
  return other(n) + 1;
}
}  // namespace

int main() {
  int total = twice([](int n) { return geometry::Box<int>{n}.area() + geometry::Box<int>{n}.volume(); });
  try {
    total += guarded(probe(1));
    total += guarded(probe(3));
  } catch (int n) {
    total += probe(n);
  }
  return total == 0;
}
