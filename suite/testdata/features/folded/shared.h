// gcc works out these initialisers as it compiles, and clang leaves them to the program.
#include "../check.h"

#define TWO (__builtin_cbrt(8.0) + 0.5)

inline double &inline_static() { static double n = TWO; return n; }
template <class T> struct Member { static inline double n = TWO; };
extern thread_local double public_tls;
void bump_others();
