#include "../check.h"
#include <stdexcept>
#include <string>

// The linker keeps the first file's copy of these.
#define RAN_INLINE(symbol) printf("a.cpp %s %s\n", symbol, SIDE)

extern int constructed, destroyed;

KEEP inline int next() { static int n; RAN_INLINE("_Z4nextv"); return ++n; }
template <class T> KEEP T fail(T x) {
  RAN_INLINE("_Z4failIiET_S0_");
  if (x) throw std::runtime_error(std::to_string(x));
  return x;
}

struct Counted {
  KEEP Counted() { constructed++; }
  KEEP ~Counted() { destroyed++; }
};
inline Counted inline_variable;
inline thread_local std::string per_thread = "a string too long to be stored in place";

struct Shape {
  KEEP virtual int sides() { RAN_INLINE("_ZN5Shape5sidesEv"); return 0; }
  KEEP int plain() { RAN_INLINE("_ZN5Shape5plainEv"); return OPAQUE(1); }
};

int other_next(), rethrow(int);
Shape *make_square();
void *other_address();
