// Cleanups, rethrow, nesting, filters, and unwinding through C frames and through llc's.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

#define NOINLINE __attribute__((noinline))

extern "C" void through_c(void (*)(int), int);
void through_peer(const std::function<void()> &);
long peer_keeps_registers(void (*)(int));

static volatile int one = 1;

struct Noisy {
  int id;
  explicit Noisy(int id) : id(id) { printf("+%d ", id); }
  Noisy(const Noisy &other) : id(other.id + 100) { printf("+%d ", id); }
  ~Noisy() { printf("-%d%s ", id, std::uncaught_exception() ? "!" : ""); }
};
struct Base {
  virtual ~Base() {}
  int base = 1;
};
struct Other {
  virtual ~Other() {}
  int other = 2;
};
struct Derived : Other, virtual Base {};

NOINLINE static void raise(int kind) {
  static Derived pointee;
  Noisy local(kind);
  switch (kind) {
  case 1: throw 42;
  case 2: throw 2.5;
  case 3: throw Derived();
  case 4: throw &pointee;
  case 5: throw std::runtime_error("message");
  case 6: throw Noisy(60);
  case 7: throw 'c';
  case 8: (void)std::vector<int>().at(one);
  }
}

static void by_type(int kind) {
  try {
    Noisy outer(20);
    try {
      Noisy inner(21);
      raise(kind);
      printf("nothing ");
    } catch (int n) {
      printf("int %d ", n);
    } catch (Base &b) {
      printf("base %d ", b.base);
    }
  } catch (double d) {
    printf("double %g ", d);
  } catch (Base *b) {
    printf("pointer %d ", b->base);
  } catch (const std::exception &e) {
    printf("%s ", typeid(e).name());
  } catch (Noisy n) {
    printf("noisy %d ", n.id);
  } catch (...) {
    printf("other ");
  }
}

static void rethrown(int kind) {
  try {
    raise(kind);
  } catch (...) {
    Noisy handler(30);
    try {
      raise(2);
    } catch (double) {
      printf("nested ");
    }
    throw;
  }
}

NOINLINE static void filtered(int kind) throw(int, Base) { raise(kind); }
NOINLINE static void never(int kind) noexcept { raise(kind); }

struct Member {
  Noisy first{40}, second{41};
  Member(int kind) try { raise(kind); } catch (int) { throw 1.5; }
};

// Values stay live across an invoke, on both of its edges.
NOINLINE static void live_values(int kind) {
  long a = one, b = a * 3 + one, c = b * 5 + one, d = c * 7 + one, e = d * 9 + one, f = e * 11 + one, g = f + one;
  double x = one * 0.25;
  for (int i = 0; i < 4; i++) {
    try {
      a += b;
      raise(i & 1 ? kind : 0);
      b += c, x *= 3;
      raise(kind);
      c += d;
    } catch (...) {
      d += e, e += f, f += g, x += 1;
    }
  }
  printf("%ld %ld %ld %ld %ld %ld %ld %g ", a, b, c, d, e, f, g, x);
}

NOINLINE static void stack_arguments(long, long, long, long, long, long, long a, long double, int kind) { raise(kind * a); }

// The landing pad has to find a frame that is realigned, of variable size, and has arguments on it.
NOINLINE static void odd_frame(int kind) {
  alignas(128) volatile char aligned[128] = {7};
  volatile char *variable = (char *)__builtin_alloca(100 * one);
  variable[99] = 9;
  for (int i = 0; i < 2; i++) {
    try {
      stack_arguments(1, 2, 3, 4, 5, 6, one, 8, kind);
    } catch (...) {
      printf("%d %d ", aligned[0], variable[99]);
    }
  }
}

int main() {
  std::set_unexpected([] { throw -1; });
  void (*const scenes[])(int) = {
      raise, by_type, rethrown, filtered, live_values, odd_frame,
      [](int kind) { Member m(kind); },
      [](int kind) { through_c(raise, kind); },
      [](int kind) { through_peer([=] { rethrown(kind); }); },
  };
  for (auto scene : scenes)
    for (int kind = 0; kind <= 8; kind++) {
      std::exception_ptr saved;
      try {
        scene(kind);
      } catch (int n) {
        printf("escaped %d ", n);
      } catch (...) {
        saved = std::current_exception();
      }
      try {
        if (saved)
          std::rethrow_exception(saved);
      } catch (...) {
        printf("escaped ");
      }
      puts("");
    }
  printf("%ld\n", peer_keeps_registers(live_values));
  printf("%ld\n", peer_keeps_registers([](int kind) { live_values(kind), through_c(raise, kind); }));
  std::set_terminate([] { puts("terminated"), exit(0); });
  never(one);
  return 1;
}
