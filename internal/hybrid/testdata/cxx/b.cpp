#include "a.h"

static Counted global;

namespace {
struct Square : Shape {
  int sides() override { RAN_AS("_ZN12_GLOBAL__N_16Square5sidesEv"); return 4; }
};
}

int other_next() { RAN_AS("_Z10other_nextv"); per_thread += "!"; return next(); }
void *other_address() { return (void *)next; }
Shape *make_square() { return new Square; }

int rethrow(int x) {
  RAN_AS("_Z7rethrowi");
  try {
    Counted local;
    return fail(x);
  } catch (const std::exception &) {
    throw;
  }
}
