#include "neon.h"

CONVENTIONS(peer, DEFINE)

int32x4_t call_back(int32x4_t a) { return our_split(our_half(1, 2, 8, 3), our_whole(a, vget_high_s32(a)), 9); }
