// Prints the value of its argument, which is JavaScript.
#include <stdio.h>

#include "duktape.h"

int main(int argc, char **argv) {
  duk_context *context = duk_create_heap_default();
  int failed = duk_peval_string(context, argv[argc - 1]);
  puts(duk_safe_to_stacktrace(context, -1));
  return failed;
}
