#include "shared.h"

thread_local double public_tls = TWO;
static void bump_public() { public_tls++; }
static void bump_inline() { inline_static()++; }
static void bump_member() { Member<int>::n++; }
void bump_others() { bump_public(); bump_inline(); bump_member(); }
