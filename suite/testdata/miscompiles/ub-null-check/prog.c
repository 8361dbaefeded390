#include <stdio.h>
#include <string.h>

static char buffer[16];

__attribute__((noinline)) int append(const char *text, size_t length) {
  memcpy(buffer, text, length);
  return text == NULL ? -1 : (int)length;
}

int main(void) {
  const char *volatile nothing = NULL;
  volatile size_t length = 0;
  printf("%d\n", append(nothing, length));
}
