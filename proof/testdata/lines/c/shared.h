int probe(int);

static inline int inner(int n) {
  if (n & 1)
    return probe(n) + 1;
  return probe(n + 2) * 3;
}
