#include "shared.h"
#include <functional>

static void check_manglings() {
  CHECK(next_id<int>() == 1 && next_ticket(1) == 1 && next_constrained<int>() == 1 && next_by_trait<int>(1) == 1);
  CHECK(other_ids() == 8);
  CHECK(other_next_id() == (void *)&next_id<int>);
}

static constexpr Function increment = [](int x) { return x + 1; };
static constexpr Function negate = [](int x) { return -x; };
static constexpr Function square = [](int x) { return x * x; };
static constexpr Function cube = [](int x) { return x * x * x; };
Function current = square;
static Function pick(bool first) { return first ? increment : negate; }
static int which(Function f) { return f == increment ? 1 : f == negate ? 2 : 0; }
static bool is_square() { return current == square; }
static Function get_cube() { return cube; }
static bool is_cube(Function f) { return f == cube; }
static auto counter() { return [] { static int n; return ++n; }; }
static int count_once() { return counter()(); }
static std::function<int(int)> adder(char a, long b) { return [=](int x) { return x + b * a; }; }

static void check_lambdas() {
  CHECK(which(pick(true)) == 1 && which(pick(false)) == 2 && pick(true)(4) == 5 && pick(false)(4) == -4);
  CHECK(is_square() && current(3) == 9 && is_cube(get_cube()) && get_cube()(2) == 8);
  CHECK(other_lambda() == shared_lambda && other_lambda()(1) == 3);
  CHECK(numbered_lambdas(1) == 211 && other_numbered(1) == 212);
  CHECK(count_once() == 1 && counter()() == 2);
  std::function<int(int)> copy = adder(2, 3);
  CHECK(copy(1) == 7);
  copy = cube;
  CHECK(is_cube(*copy.target<Function>()));
}

namespace {
struct Local : Base { int id() const override { return 9; } };
struct LocalError {};
Base *make_local() { return new Local; }
void fail_locally() { throw LocalError(); }
} // namespace

static void check_classes() {
  Base *b = make_diamond();
  CHECK(typeid(*b) == diamond_type() && dynamic_cast<Right *>(b)->side() == 5);
  CHECK((b->*id_member())() == 2 && id_member() == &Base::id);
  delete b;
  b = make_local();
  CHECK(typeid(*b) == typeid(Local) && dynamic_cast<Local *>(b) && b->id() == 9);
  delete b;
  try {
    try { fail(4); } catch (int) { abort(); } catch (...) { throw; }
  } catch (const Error &e) { CHECK(e.code == 4 && destroyed == 2); }
  try { fail_locally(); } catch (LocalError) { destroyed++; }
  CHECK(destroyed == 3);
}

static Series countdown(short from, int step) {
  static int runs;
  runs++;
  for (long value = from; value > 0; value -= step) co_yield value + runs;
  fail(0);
}

static void check_coroutines() {
  Series s = countdown(5, 3);
  CHECK(s.next() == 6 && s.next() == 3 && s.next() == -1 && s.handle.done());
  s.handle.destroy();
  s = multiples(7);
  CHECK(s.next() == 7 && s.next() == 14 && other_multiple() == 12);
  s.handle.destroy();
}

struct Tally {
  int n;
  Tally(int first) : n(first) {}
  ~Tally() { printf("%d\n", n); }
};
static int three() { return 3; }
static int foldable = three();
static const int &extended = foldable + 1;
static Tally tally(three());
static thread_local Tally thread_tally(20);
static int bump_tallies() { static Tally local(30); return ++tally.n + ++thread_tally.n + ++local.n + ++foldable; }

static void check_state() {
  CHECK(started == 2 && guarded() == 3 && other_state() == 11 && inline_tls == 6 && started == 3);
  CHECK(Holder<int>::value + inline_variable == 3 && dynamic_tls == 11 && extended == 4);
  CHECK(bump_tallies() == 60 && tally.n == 4 && thread_tally.n == 21 && foldable == 4);
}

#ifndef NO_IFUNCS
__attribute__((target("default"))) int versions() { return 1; }
__attribute__((target("sse2"))) int versions() { return 2; }
__attribute__((target("default"))) static int static_versions() { return 10; }
__attribute__((target("sse2"))) static int static_versions() { return 20; }
__attribute__((target_clones("default", "sse4.2"))) int cloned(int x) { static int total; return total += x; }
static int call_versions() { return versions() + static_versions() + cloned(100); }
static void check_versions() { CHECK(call_versions() == 122 && versions() + static_versions() + cloned(1) == 123); }
#else
static void check_versions() {}
#endif

int main() {
  check_state();
  check_manglings();
  check_lambdas();
  check_classes();
  check_coroutines();
  check_versions();
}
