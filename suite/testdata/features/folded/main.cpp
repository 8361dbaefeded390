#include "shared.h"

static double global = TWO;
static const double constant = TWO;
static thread_local double own_tls = TWO;
static thread_local int dynamic_tls = atoi("1");
static double &local() { static double n = TWO; return n; }

static void bump_global() { global += int(*OPAQUE(&constant)) - 1; }
static void bump_tls() { own_tls += 1; }
static void bump_dynamic() { dynamic_tls++; }
static void bump_local() { local()++; }
static void check_tls() { CHECK(int(own_tls) == 3 && dynamic_tls == 2); }
static void check_public() { CHECK(int(public_tls) == 3); }
static void check_statics() { CHECK(int(global) == 3 && int(local()) == 3); }
static void check_shared() { CHECK(int(inline_static()) == 3 && int(Member<int>::n) == 3); }

int main() {
  bump_global();
  bump_tls();
  bump_dynamic();
  bump_local();
  bump_others();
  check_tls();
  check_public();
  check_statics();
  check_shared();
}
