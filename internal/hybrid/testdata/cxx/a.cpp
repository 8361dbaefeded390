// COMDAT groups, exceptions, constructors and member pointers.
#include "a.h"

int constructed, destroyed;
static Counted global;

KEEP static int through(int x) {
  Counted local;
  RAN_AS("_ZL7throughi");
  return rethrow(x);
}

int main() {
  RAN();
  CHECK(constructed == 3);
  CHECK(next() == 1 && other_next() == 2 && other_address() == (void *)next);
  CHECK(fail(OPAQUE(0)) == 0);
  try {
    through(OPAQUE(42));
    CHECK(false);
  } catch (const std::runtime_error &e) {
    CHECK(e.what() == std::string("42") && destroyed == 2);
  }
  CHECK(per_thread.back() == '!');
  Shape shape, *square = make_square();
  CHECK(OPAQUE(&shape)->sides() == 0 && (square->*OPAQUE(&Shape::sides))() == 4 && (square->*OPAQUE(&Shape::plain))() == 1);
}
