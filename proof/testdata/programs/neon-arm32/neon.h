#include <arm_neon.h>

// Each side defines these under its own prefix. A variadic function has its vectors in general registers.
#define CONVENTIONS(SIDE, BODY)                                                                                        \
  int32x4_t SIDE##_whole(int32x4_t a, int32x2_t b, ...) BODY({ return a + vcombine_s32(b, b); })                       \
  int32x4_t SIDE##_split(int n, int32x4_t a, int m, ...) BODY({ return a * n + m; })                                   \
  float SIDE##_half(float a, _Float16 b, double c, _Float16 d) BODY({ return a + b * c - d; })

#define DECLARE(...) ;
#define DEFINE(...) __VA_ARGS__
CONVENTIONS(our, DECLARE)
CONVENTIONS(peer, DECLARE)
int32x4_t call_back(int32x4_t a);
