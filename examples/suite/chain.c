// Returns the number below limit that takes the most steps to reach 1.
long longest_chain(long limit) {
  long best = 1, most = 0;
  for (long start = 1; start < limit; start++) {
    long steps = 0;
    for (unsigned long long n = start; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    if (steps > most) best = start, most = steps;
  }
  return best;
}
