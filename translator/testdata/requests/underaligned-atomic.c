// An atomic that may cross cache lines goes through libatomic, as llc's does. A move there could tear.
// link: -latomic
// want: put:.*__atomic_store.*get:.*__atomic_load.*add:.*__atomic_compare_exchange
// prints: ^7 7 5 0$
int printf(const char *, ...);
struct pair { int a, b; };
struct __attribute__((packed)) odd { char c; int n; };
static struct { char padding[60]; struct pair p; struct odd o; } s __attribute__((aligned(64)));
static const struct { char padding[60]; struct pair p; } readOnly __attribute__((aligned(64))) = {{1}};
#define APART __attribute__((noinline))
APART void put(struct pair *p, int v) { __atomic_store(p, (&(struct pair){v, v}), __ATOMIC_RELEASE); }
APART struct pair get(const struct pair *p) {
  struct pair r;
  __atomic_load(p, &r, __ATOMIC_ACQUIRE);
  return r;
}
APART void add(struct odd *o) { __atomic_fetch_add(&o->n, 5, __ATOMIC_SEQ_CST); }
int main(void) {
  put(&s.p, 7);
  add(&s.o);
  printf("%d %d %d %d\n", get(&s.p).a, get(&s.p).b, s.o.n, get(&readOnly.p).a);
}
