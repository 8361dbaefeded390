// A frame far larger than the stack must fault on the guard page, not leap over it.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, STACK = 4 * PAGE, BELOW = 256 * PAGE };

static char *guard;
static sigjmp_buf caught;
static volatile int size = 100 * PAGE;
static void *volatile escaped;

static void on_fault(int signal, siginfo_t *info, void *context) {
  char *address = info->si_addr;
  siglongjmp(caught, address >= guard && address < guard + PAGE ? 1 : 2);
}

static void fits(void) { volatile char room[2 * PAGE + 100]; room[0] = 1; escaped = (void *)room; }
static void unrolled(void) { volatile char room[6 * PAGE]; room[0] = 1; escaped = (void *)room; }
static void looped(void) { volatile char room[100 * PAGE]; room[0] = 1; escaped = (void *)room; }
static void dynamic(void) { volatile char room[size]; room[0] = 1; escaped = (void *)room; }
static void aligned(void) { _Alignas(256) volatile char room[16 * PAGE]; room[0] = 1; escaped = (void *)room; }

static const char *run(void (*f)(void)) {
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = STACK};
  there.uc_link = &here;
  makecontext(&there, f, 0);
  switch (sigsetjmp(caught, 1)) {
  case 1: return "stopped at the guard";
  case 2: return "faulted elsewhere";
  }
  swapcontext(&here, &there);
  return "returned";
}

int main(void) {
  static char handler_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  guard = (char *)mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + BELOW;
  mprotect(guard, PAGE, PROT_NONE);
  printf("fits: %s\n", run(fits));
  printf("unrolled: %s\n", run(unrolled));
  printf("looped: %s\n", run(looped));
  printf("dynamic: %s\n", run(dynamic));
  printf("aligned: %s\n", run(aligned));
}
