#include <stdio.h>
#include <unwind.h>

int main(void);

static void print(void *return_address) { printf("%td\n", (char *)return_address - 1 - (char *)main); }

#ifdef WHOLE_STACK
int probe(int);

static _Unwind_Reason_Code print_frame(struct _Unwind_Context *frame, void *unused) {
  void *function = (void *)_Unwind_GetRegionStart(frame);
  if (function != probe)
    print((void *)_Unwind_GetIP(frame));
  return function == main ? _URC_END_OF_STACK : _URC_NO_REASON;
}
#endif

// Prints where it was called, as a distance from main. With WHOLE_STACK it goes on to its callers' callers.
int probe(int n) {
#ifdef WHOLE_STACK
  _Unwind_Backtrace(print_frame, NULL);
#else
  print(__builtin_return_address(0));
#endif
  return n;
}
