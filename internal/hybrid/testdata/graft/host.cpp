int from_other();
inline int inlined() { return 1; }
struct Box { Box(); int n; };
Box::Box() : n(1) {}
static int starts, table[2] = {1, 1};
static int started = ++starts;
static int lent() { return starts; }
static int replaced() { return lent(); }
static int (*volatile pointer)() = replaced;

int main() {
  bool has_won = inlined() == 2 && from_other() == 2 && Box().n == 2 && table[1] == 2 && pointer() == 11;
  return !(has_won && starts == 1);
}
