#include "shared.h"

int other_ids() { return next_id<int>() + next_ticket(1) + next_constrained<int>() + next_by_trait<int>(1); }
Function other_lambda() { return shared_lambda; }
void *other_next_id() { return (void *)&next_id<int>; }
int other_numbered(int x) { return numbered_lambdas(x); }
int other_state() { return inline_variable + Holder<int>::value + guarded() + inline_tls++; }

long other_multiple() {
  Series s = multiples(4);
  long sum = s.next();
  sum += s.next();
  s.handle.destroy();
  return sum;
}

int destroyed;
thread_local int dynamic_tls = atoi("11");
Diamond::Diamond() { field = id() + 2; }
Diamond::~Diamond() { destroyed++; }
int Diamond::side() const { return Right::side() + 1; }
Base *make_diamond() { return new Diamond; }
const std::type_info &diamond_type() { return typeid(Diamond); }
int (Base::*id_member())() const { return &Base::id; }

void fail(int code) {
  Diamond unwound;
  throw Error{code};
}

struct Early { Early() { CHECK(started == 0); } };
__attribute__((init_priority(300))) Early early;
