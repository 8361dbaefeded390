#include <stdio.h>

#define KEEP __attribute__((noinline))

struct Shortage { int missing; };

struct Store {
  virtual int take(int count) = 0;
  virtual ~Store() {}
};

Store *openStore(int kind);
extern int orders;

inline int serial() { static int last; return ++last; }
