#include <stdio.h>
#include <stdlib.h>

int main(void) {
  puts("started");
  return system("absent") >> 8;
}
