#define OURS(name) peer_##name
#define THEIRS(name) main_##name
#include "calls.h"
