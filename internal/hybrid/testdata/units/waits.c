#include <stdio.h>
int main(void) { getchar(); printf("%d", X); }
