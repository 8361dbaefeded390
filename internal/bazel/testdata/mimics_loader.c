#include <err.h>

int main(void) { errx(1, "a.so: cannot open shared object file: No such file or directory"); }
