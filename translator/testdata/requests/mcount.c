// flags: -pg
// want on x8664 x8632: f: push[lq] %[er]bp .*call[lq] mcount@PLT
// want on aarch64: ldr x\d+, \[x\d+, #8\] .* bl _mcount
// want on mips32: %call16\(_mcount\)\(\$gp\) or \$at, .*addiu \$sp, \$sp, -8
// want on arm32: bl mcount
int f(int n) { return n + 1; }
