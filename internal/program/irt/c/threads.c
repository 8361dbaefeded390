// Threads, their pointers and futexes, and the routines that intrinsics become.

__attribute__((returns_twice)) int __pexe_setjmp(void *buffer);
__attribute__((noreturn)) void __pexe_longjmp(void *buffer, int value);

#ifdef __i386__
// A buffer holds what a callee must preserve: ebx, esi, edi, ebp, esp and the return address.
__asm__(
    ".pushsection .text\n"
    ".globl __pexe_setjmp, __pexe_longjmp\n"
    ".type __pexe_setjmp, @function\n"
    ".type __pexe_longjmp, @function\n"
    ".balign 32\n"
    "__pexe_setjmp:\n"
    "  mov 4(%esp), %edx\n"
    "  mov %ebx, 0(%edx)\n"
    "  mov %esi, 4(%edx)\n"
    "  mov %edi, 8(%edx)\n"
    "  mov %ebp, 12(%edx)\n"
    "  lea 4(%esp), %eax\n"
    "  mov %eax, 16(%edx)\n"
    "  mov (%esp), %eax\n"
    "  mov %eax, 20(%edx)\n"
    "  xor %eax, %eax\n"
    "  ret\n"
    ".balign 32\n"
    "__pexe_longjmp:\n"
    "  mov 4(%esp), %edx\n"
    "  mov 8(%esp), %eax\n"
    "  cmp $1, %eax\n"  // 0 becomes 1
    "  adc $0, %eax\n"
    "  mov 0(%edx), %ebx\n"
    "  mov 4(%edx), %esi\n"
    "  mov 8(%edx), %edi\n"
    "  mov 12(%edx), %ebp\n"
    "  mov 20(%edx), %ecx\n"
    "  mov 16(%edx), %esp\n"
    "  jmp *%ecx\n"
    ".popsection\n");
// Sandboxed code returns to the start of a bundle of 32 bytes, so each call into the pexe ends one.
#define CALL_ECX ".balign 32; .skip 30, 0x90; call *%%ecx; "
#define CALL_ON(stack, start) \
  __asm__ volatile("mov %0, %%esp; xor %%ebp, %%ebp; " CALL_ECX "ud2" : : "a"(stack), "c"(start) : "memory")
#else
// A pexe's buffer has room for the C library's.
_Static_assert(sizeof(jmp_buf) <= 1024, "the size that a pexe gives");
void __pexe_longjmp(void *buffer, int value) { _longjmp(buffer, value); }
#endif

// A jump leaves no frame between the pexe's and the C library's routine.
#ifdef __mips__
__asm__(
    ".pushsection .text; .set push; .set noreorder\n"
    ".globl __pexe_setjmp; .type __pexe_setjmp, @function\n"
    "__pexe_setjmp:\n"
    "  lui $gp, %hi(_gp_disp); addiu $gp, $gp, %lo(_gp_disp); addu $gp, $gp, $25\n"
    "  lw $25, %call16(_setjmp)($gp); jr $25; nop\n"
    ".set pop; .popsection\n");
// The callee may store its arguments in the 16 bytes above the stack pointer.
#define CALL_ON(stack, start) \
  __asm__ volatile("addiu $sp, %0, -16; jalr %1; break" : : "r"(stack), "c"(start) : "memory")
#elif defined __arm__
__asm__(
    ".pushsection .text; .p2align 2; .arm\n"
    ".globl __pexe_setjmp; .type __pexe_setjmp, %function\n"
    "__pexe_setjmp: b _setjmp\n"
    ".popsection\n");
#define CALL_ON(stack, start) __asm__ volatile("mov sp, %0; blx %1; udf #0" : : "r"(stack), "r"(start) : "memory")
#endif

static __thread void *thread_pointer;

void *__pexe_read_tp(void) { return thread_pointer; }

static int irt_tls_init(void *pointer) {
  thread_pointer = pointer;
  return 0;
}

static void *const tls[] = {irt_tls_init, __pexe_read_tp};

// A thread runs on the stack that the pexe gives it, and comes back to its own to end. Only then
// may the pexe learn, from the flag, that its stack is free.
static __thread jmp_buf way_back;
static __thread int32_t *volatile stack_in_use;

static void run_on(void *stack, void (*start)(void)) {
  if (!__pexe_setjmp(way_back)) CALL_ON((uintptr_t)stack & -16, start);
  if (stack_in_use) __atomic_store_n(stack_in_use, 0, __ATOMIC_SEQ_CST);
}

static void irt_thread_exit(int32_t *flag) {
  stack_in_use = flag;
  __pexe_longjmp(way_back, 1);
}

struct launch {
  void (*start)(void);
  void *stack, *pointer;
};

static void *run_thread(void *argument) {
  struct launch launch = *(struct launch *)argument;
  free(argument);
  thread_pointer = launch.pointer;
  run_on(launch.stack, launch.start);
  return NULL;
}

static int irt_thread_create(void (*start)(void), void *stack, void *pointer) {
  struct launch *launch = malloc(sizeof *launch);
  if (!launch) return EAGAIN;
  *launch = (struct launch){start, stack, pointer};
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, 2 * PAGE);  // the least that MIPS takes
  int error = pthread_create(&thread, &attributes, run_thread, launch);
  pthread_attr_destroy(&attributes);
  if (error) free(launch);
  return error;
}

// A thread's priority is only a hint.
static int irt_thread_nice(int priority) {
  (void)priority;
  return 0;
}

static int irt_yield(void) { return outcome(sched_yield()); }

static void *const threads[] = {irt_thread_create, irt_thread_exit, irt_thread_nice};

static int irt_futex_wait(int *address, int expected, const struct nacl_time *deadline) {
  int64_t time[2] = {deadline ? deadline->seconds : 0, deadline ? deadline->fraction : 0};
  int error;
  do {
    error = outcome(syscall(SYS_futex_time64, address, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME, expected,
                            deadline ? time : NULL, NULL, FUTEX_BITSET_MATCH_ANY));
  } while (error == EINTR);
  return error;
}

static int irt_futex_wake(int *address, int most, int *woken) {
  // Linux wakes one when it is asked for none.
  return deliver(most > 0 ? syscall(SYS_futex_time64, address, FUTEX_WAKE_PRIVATE, most) : 0, woken);
}

static void *const futexes[] = {irt_futex_wait, irt_futex_wake};
