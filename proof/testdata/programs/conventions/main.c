#define OURS(name) main_##name
#define THEIRS(name) peer_##name
#include "calls.h"

void peer_calls(void);

int main(void) {
  main_calls();
  peer_calls();
}
