int twice(int n) { return 2 * n; }
int next(int n) { return n + 1; }
