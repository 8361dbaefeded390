// targets: x8664 x8632
// flags: -pg -mfentry -fcf-protection=branch
// want: f: endbr\d+ call[lq] __fentry__
// unwanted: mcount
int f(int n) { return n + 1; }
