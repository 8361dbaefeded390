#include "stock.h"

extern "C" int interpret(const char *program);

static int calls = 100;

static KEEP int order(Store *store, int count) {
  static int first = serial();
  calls += first;
  return store->take(count);
}

int main(int argc, char **) {
  for (int i = argc; i < 12; i++) {
    Store *store = openStore(i);
    try {
      printf("left %d\n", order(store, i));
    } catch (const Shortage &s) {
      printf("short %d %d\n", s.missing, interpret("0121023" + i % 4));
    }
    delete store;
  }
  printf("%d %d\n", calls, orders);
}
