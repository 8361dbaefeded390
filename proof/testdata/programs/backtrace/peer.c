int through_peer(int (*f)(int), int n) { return f(n) + 1; }
