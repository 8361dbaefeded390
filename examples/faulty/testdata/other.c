__thread int per_thread;
int shared;

__attribute__((noinline)) static void twin(void) { __asm__ volatile("nop"); }
void call_other_twin(void) { twin(); }
