// Numeric loops as people write them.
#include <math.h>

#include "gen.h"

#define KERNEL __attribute__((noinline))
enum { N = 200, M = 4096 };

KERNEL void multiply(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void relax(double to[N][N], double from[N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

struct body {
  double x[3], v[3], mass;
};

KERNEL void advance(struct body *bodies, int n, double dt) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double d[3], square = 0;
      for (int k = 0; k < 3; k++) {
        d[k] = bodies[i].x[k] - bodies[j].x[k];
        square += d[k] * d[k];
      }
      double scale = dt / (pow(sqrt(square), 2) * sqrt(square));
      for (int k = 0; k < 3; k++) {
        bodies[i].v[k] -= d[k] * bodies[j].mass * scale;
        bodies[j].v[k] += d[k] * bodies[i].mass * scale;
      }
    }
}

KERNEL int sieve(char *is_composite, int n) {
  int count = 0;
  for (int i = 0; i < n; i++)
    is_composite[i] = 0;
  for (int i = 2; i * i < n; i++)
    if (!is_composite[i])
      for (int j = i * i; j < n; j += i)
        is_composite[j] = 1;
  for (int i = 2; i < n; i++)
    if (!is_composite[i])
      count++;
  return count;
}

KERNEL void blend(unsigned char *to, const unsigned char *from, unsigned n, int alpha, int adds) {
  for (unsigned i = 0; i < n; i++)
    if (adds)
      to[i] = to[i] + from[i] > 255 ? 255 : to[i] + from[i];
    else
      to[i] = (to[i] * alpha + from[i] * (256 - alpha)) >> 8;
}

KERNEL int distance(const char *a, const char *b, int n, int *row) {
  for (int j = 0; j <= n; j++)
    row[j] = j;
  for (int i = 1; i <= n; i++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= n; j++) {
      int best = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best)
        best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[n];
}

KERNEL void shortest_paths(int d[N][N]) {
  for (int k = 0; k < N; k++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        d[i][j] = d[i][k] + d[k][j] < d[i][j] ? d[i][k] + d[k][j] : d[i][j];
}

KERNEL void filter(short *out, const short *in, const short *taps, int n, int count) {
  for (int i = 0; i + count < n; i++) {
    int sum = 0;
    for (int j = 0; j < count; j++)
      sum += in[i + j] * taps[j];
    out[i] = sum >> 15;
  }
}

KERNEL unsigned count_letters(const char *text) {
  unsigned score = 0;
  for (size_t i = 0; i < strlen(text); i++)
    score += strchr("aeiou", text[i]) ? 3 : 1;
  return score;
}

static double a[N][N], b[N][N], c[N][N];
static struct body bodies[N];
static int weights[N][N], row[M + 1];
static short samples[M], filtered[M];
static char marks[1 << 20];

#define REPEAT(n) for (int round = 0; round < n; round++)

int main(void) {
  char *text = gen_text(4 * M);
  unsigned total = 0;
  for (int i = 0; i < N; i++) {
    bodies[i] = (struct body){{i, rng() % 99, rng() % 99}, {0}, 1 + i % 3};
    for (int j = 0; j < N; j++)
      a[i][j] = b[j][i] = weights[i][j] = 1 + rng() % 100;
  }
  memcpy(samples, text, sizeof samples);
  REPEAT(10) multiply(N, *c, *a, *b);
  REPEAT(1000) relax(round % 2 ? a : b, round % 2 ? b : a);
  REPEAT(200) advance(bodies, N, 0.01);
  REPEAT(15) total += sieve(marks, sizeof marks);
  REPEAT(8000) blend((unsigned char *)marks, (unsigned char *)text, 4 * M, round % 256, round % 2);
  total += distance(text, text + M, M, row);
  REPEAT(8) shortest_paths(weights);
  REPEAT(600) filter(filtered, samples, samples + round, M, 64 + round % 2);
  text[300] = 0;
  REPEAT(30000) total += count_letters(text + round % 8);
  printf("%u %08x %08x %08x", total, fnv(a, sizeof a), fnv(c, sizeof c), fnv(bodies, sizeof bodies));
  printf(" %08x %08x %08x\n", fnv(marks, 4 * M), fnv(weights, sizeof weights), fnv(filtered, sizeof filtered));
  return 0;
}
