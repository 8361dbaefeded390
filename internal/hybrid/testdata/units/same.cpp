template <int> struct E {};
extern "C" {
void f1(), f2(), use(const char *);
void same_call() { f1(); }
void same_string() { use("same"); }
double same_constant(double d) { return d * 3.5; }
void same_catch() { try { f1(); } catch (int) {} }
int variable = X;
int same_load() { return variable; }
int code() { return X; }
void callee() { X == 1 ? f1() : f2(); }
void string() { use(X == 1 ? "one" : "two"); }
double constant(double d) { return d * (X + 0.25); }
void caught() { try { f1(); } catch (E<X> &) {} }
int table(int i) { static const int t[] = {1, 5, 9, X}; return t[i]; }
}
