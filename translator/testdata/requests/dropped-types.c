// flags: -fsanitize=function
// warning: -fsanitize=function
void f(void) {}
