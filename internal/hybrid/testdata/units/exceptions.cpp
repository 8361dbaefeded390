void f();
inline int g() { try { f(); } catch (int i) { return i; } return 0; }
auto p = g;
auto s = "s";
