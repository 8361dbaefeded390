// The types stay outside the namespace, as they do in a cross test.
struct S_ {};
struct S0_x {};
template <class T, int n> struct Box {};
typedef int v4si __attribute__((vector_size(16)));
typedef short v8hi __attribute__((vector_size(16)));

#ifdef NAMESPACE
namespace NAMESPACE {
#endif
#define USED __attribute__((used))

void plain() {}
void repeats(int *, int *, const char *, const char *) {}
void looksLikeS_1(S_, S_, S0_x *, S0_x *) {}
v4si vectors(v4si a, v8hi, v4si, v8hi) { return a; }
void arrays(int (&)[10], int (&)[10], void (*)(int *), int *) {}
void boxes(Box<int *, 12>, Box<int *, -3>, Box<int *, 12> *) {}
void many(char ******, short ******, char ******, short ******, short *****) {}
USED static void internal(long *, long *) {}
USED static int internalVariable;
__attribute__((abi_tag("v2"))) void tagged(int *, int *) {}
S_ operator+(S_ a, S_) { return a; }
int operator""_km(unsigned long long) { return 0; }
template <class T, int n> T generic(T a, T *, Box<T, 4> *) { return a; }
template int *generic<int *, 7>(int *, int **, Box<int *, 4> *);
int counter() {
  static int count = 1;
  return count++;
}
namespace inner {
int variable;
void nested(int *, int *) {}
USED static void internal() {}
}
struct Class {
  Class(const Class &, int *, int *);
  int get(Class *) const;
  bool operator==(const Class &) const;
  static int member;
};
Class::Class(const Class &, int *, int *) {}
int Class::get(Class *) const { return 0; }
bool Class::operator==(const Class &) const { return true; }
int Class::member;

#ifdef NAMESPACE
}
#endif
