// Under -mbranch-protection=standard, return addresses are signed, and the unwinder must know it.
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
#define B_KEY __attribute__((target("branch-protection=bti+pac-ret+b-key")))

static volatile int one = 1;

NOINLINE static int leaf(int n) { return n * 3 + one; }

NOINLINE static int cases(int n) {
  switch (n) {
    case 0: return leaf(n) + 5;
    case 1: return one ? leaf(7) * 2 : 0;
    case 2: return one + 11;
    case 3: return one << 4;
    case 4: return leaf(one) - 1;
    case 5: return one * 100;
  }
  return -1;
}

NOINLINE static int computed(int n) {
  static void *const labels[] = {&&even, &&odd};
  void *volatile label = labels[n & 1];
  goto *label;
even:
  return 20 + one;
odd:
  return 30 * one;
}

NOINLINE static int tail(int (*f)(int), int n) { return f(n + one); }

// The unwinder must authenticate these two with the other key.
NOINLINE B_KEY static int thrower(int n) {
  if (n > 2) throw n;
  return leaf(n) + 1;
}

NOINLINE B_KEY static int catcher(int n) {
  try {
    return thrower(n) + 1;
  } catch (int thrown) {
    return -thrown;
  }
}

// A signature has only a few bits, and may be all zeros, so this tries stack pointers until one shows it.
NOINLINE static bool is_signed(int tries) {
  uintptr_t saved = ((volatile uintptr_t *)__builtin_frame_address(0))[1];
  bool deeper = tries > 0 && is_signed(tries - one);
  return deeper | (saved >> 48 != 0);
}

int main() {
  int (*volatile functions[])(int) = {leaf, cases, computed, catcher};
  printf("%d\n", is_signed(16));
  for (int n = 0; n < 7; n++)
    for (auto f : functions) printf("%d %d\n", f(n), tail(f, n));
}
