#include "arguments.h"

receiver *peer_receive = receive;
void (*peer_send)(receiver *) = send;
