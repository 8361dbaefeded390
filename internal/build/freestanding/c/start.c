/* Start-up, thread-local storage for the one thread, and the system calls that a test needs. */

#pragma GCC visibility push(hidden)
#define WEAK __attribute__((weak))
#define ALIAS(name, target) WEAK __typeof__(target) name __attribute__((alias(#target)))

typedef unsigned u32;
typedef unsigned long long u64;
typedef __SIZE_TYPE__ size_t;

enum { READ = 63, WRITE = 64, EXIT_GROUP = 94, KILL = 129, GETPID = 172 };

static long system_call(long number, long first, long second, long third) {
  register long r6 __asm__("r6") = number;
  register long r0 __asm__("r0") = first;
  register long r1 __asm__("r1") = second;
  register long r2 __asm__("r2") = third;
  __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r6), "r"(r1), "r"(r2) : "memory");
  return r0 < 0 ? -1 : r0;
}

WEAK long read(int file, void *to, size_t size) { return system_call(READ, file, (long)to, size); }
WEAK long write(int file, const void *from, size_t size) { return system_call(WRITE, file, (long)from, size); }

static _Noreturn void stop(int status) {
  for (;;)
    system_call(EXIT_GROUP, status, 0, 0);
}
ALIAS(_exit, stop);

WEAK _Noreturn void abort(void) {
  enum { SIGABRT = 6 };
  system_call(KILL, system_call(GETPID, 0, 0, 0), SIGABRT, 0);
  stop(128 + SIGABRT);
}

typedef void (*Routine)(void);
extern Routine __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];

static _Noreturn void finish(int status) {
  for (Routine *destructor = __fini_array_end; destructor != __fini_array_start;)
    (*--destructor)();
  stop(status);
}
ALIAS(exit, finish);

typedef struct {
  u32 type, offset, address, physical_address, file_size, size, flags, alignment;
} Segment;

static const Segment *find_thread_segment(const u32 *auxiliary) {
  enum { AT_PHDR = 3, AT_PHNUM = 5, PT_TLS = 7 };
  const Segment *segments = 0;
  u32 count = 0;
  for (; auxiliary[0]; auxiliary += 2) {
    if (auxiliary[0] == AT_PHDR)
      segments = (const Segment *)auxiliary[1];
    if (auxiliary[0] == AT_PHNUM)
      count = auxiliary[1];
  }
  for (u32 i = 0; i < count; i++)
    if (segments[i].type == PT_TLS)
      return &segments[i];
  return 0;
}

/* The variables end at the thread pointer, which is aligned as their segment is. */
static void set_up_thread(const Segment *segment, char *room) {
  u32 mask = segment->alignment - 1;
  char *pointer = (char *)(((u32)room + segment->size + 2 * mask) & ~mask);
  char *block = pointer - segment->size - (-(segment->address + segment->size) & mask);
  for (u32 i = 0; i < segment->size; i++)
    block[i] = i < segment->file_size ? ((const char *)segment->address)[i] : 0;
  __asm__ volatile("ugp = %0" : : "r"(pointer) : "memory");
}

/* A program that has its own _start need have no main. */
WEAK int main(int argc, char **argv, char **environment);

__attribute__((used)) static void run_program(u32 *stack) {
  static const char no_main[] = "the program defines neither main nor _start\n";
  if (!main) {
    system_call(WRITE, 2, (long)no_main, sizeof no_main - 1);
    stop(127);
  }
  int argc = stack[0];
  char **argv = (char **)stack + 1;
  char **environment = argv + argc + 1;
  char **end = environment;
  while (*end)
    end++;
  const Segment *thread = find_thread_segment((const u32 *)(end + 1));
  if (thread)
    set_up_thread(thread, __builtin_alloca(thread->size + 2 * thread->alignment));
  for (Routine *constructor = __init_array_start; constructor != __init_array_end; constructor++)
    (*constructor)();
  finish(main(argc, argv, environment));
}

#define BEGIN(name) ".weak " name "\n.hidden " name "\n.type " name ",@function\n" name ":\n"
#define END(name) ".size " name ", . - " name "\n"

__asm__(".text\n.p2align 2\n" BEGIN("_start")
  "{ r0 = sp; sp = and(sp,#-16); fp = #0 }\n"
  "call run_program\n"
  END("_start"));
