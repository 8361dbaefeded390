// Virtual calls, exceptions, cold parts, constructors, and statics of the same names as in orders.cpp.
#include "stock.h"

static int calls;
static thread_local int level = 20;
int orders;

namespace {
struct Audit {
  const char *name;
  KEEP Audit(const char *name) : name(name) { calls++; }
  KEEP ~Audit() { printf("%s %d %d\n", name, calls, serial()); }
};

Audit atExit("stock");

struct Shelf : Store {
  int take(int count) override {
    Audit audit("shelf");
    if (count > level) throw Shortage{count - level};
    return level -= count;
  }
};

struct Depot : Store {
  int take(int count) override {
    try {
      return Shelf().take(2 * count);
    } catch (const Shortage &s) {
      if (s.missing > 8) throw;
      return level += 7;
    }
  }
};
} // namespace

Store *openStore(int kind) {
  orders++;
  if (kind % 2) return new Shelf;
  return new Depot;
}
