__attribute__((used)) inline int inlined() { return 2; }
struct Box { Box(); int n; };
Box::Box() : n(2) {}
__attribute__((used)) static int starts, table[2] = {2, 2};
static int started = ++starts;
int lent() __asm__("_ZL4lentv");
__attribute__((used)) static int replaced() { return lent() + 10 * starts; }
