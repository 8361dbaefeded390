#include "shared.h"

int other(int n) {
  if (n > 2) throw n;
  return geometry::Box<int>{n}.volume() + geometry::Box<long>{n}.volume();
}
