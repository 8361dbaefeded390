// Variadic calls with structs, vectors and long doubles, to and from llc's code.
#include "arguments.h"

extern receiver *peer_receive;
extern void (*peer_send)(receiver *);

int main(void) {
  send(receive);
  send(peer_receive);
  peer_send(receive);
}
