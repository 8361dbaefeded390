// Each cause is one warning, however many functions have it.
// targets: x8664
// flags: -mretpoline -mfunction-return=thunk-extern -mharden-sls=all -mspeculative-load-hardening -fxray-instrument
// flags: -fsanitize=safe-stack,kcfi
// warning: retpolines
// warning: -mfunction-return
// warning: -mharden-sls
// warning: speculative load hardening
// warning: XRay
// warning: safe-stack
// warning: kcfi
// warning: #pragma comment
#pragma comment(lib, "m")
void f(void (*g)(void)) { g(); }
void h(void (*g)(int)) { g(1); }
