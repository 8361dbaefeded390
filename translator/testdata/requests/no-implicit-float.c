// flags: -mno-implicit-float
// want on x8664 x8632: mulsd
// want on aarch64: fmul
// unwanted: mov[ua]ps .*scale:|\bq\d+\b|\bcnt\b
void copy(char *to, char *from) { __builtin_memcpy(to, from, 64); }
int ones(unsigned n) { return __builtin_popcount(n); }
void scale(double *p) { *p *= 3; }
