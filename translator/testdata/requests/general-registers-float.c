// targets: x8664 x8632
// flags: -mno-sse
// error: function scale: unsupported: .* without SSE2
void scale(double *p) { *p *= 3; }
