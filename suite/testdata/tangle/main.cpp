#include "shapes.h"

extern "C" void statics(int one);

static int offset() { static int value = 1000; return value++; }

int main(int argc, char **) {
  statics(argc);
  Counter<int> counter;
  for (int size = 0; size < 6; size++) {
    try {
      int area = measure(size);
      printf("%d %d\n", area, offset() + ticket());
    } catch (const Failure &f) {
      printf("failed %d %ld\n", f.code, Counter<long>::next());
    }
  }
}
