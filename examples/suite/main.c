#include <stdio.h>
#include <stdlib.h>

long longest(long limit);

int main(int argc, char **argv) { printf("%ld\n", longest(argc > 1 ? atol(argv[1]) : 10)); }
