// Start-up, and the query through which a pexe finds all else. The other files come before this one.

static void irt_exit(int status) { _exit(status); }

static int irt_sysconf(int name, int *value) {
  enum { PROCESSORS_ONLINE = 1, PAGE_BYTES = 2 };
  if (name != PROCESSORS_ONLINE && name != PAGE_BYTES) return EINVAL;
  *value = name == PAGE_BYTES ? PAGE : sysconf(_SC_NPROCESSORS_ONLN);
  return 0;
}

static int irt_getpid(int *pid) { return deliver(getpid(), pid); }

static int irt_random(void *buffer, size_t size, int *filled) {
  return deliver(getrandom(buffer, size, 0), filled);
}

static void *const basic[] = {irt_exit, irt_gettod, irt_clock, irt_nanosleep, irt_yield, irt_sysconf};
static void *const pids[] = {irt_getpid};
static void *const randomness[] = {irt_random};

// Each interface is a run of routines in a table.
static const struct interface {
  const char *name;
  void *const *routines;
  size_t count;
} interfaces[] = {
    {"nacl-irt-basic-0.1", basic, 6},
    {"nacl-irt-fdio-0.1", descriptors, 8},
    {"nacl-irt-dev-fdio-0.1", descriptors, 8},
    {"nacl-irt-dev-fdio-0.2", descriptors, 13},
    {"nacl-irt-dev-fdio-0.3", descriptors, 14},
    {"nacl-irt-filename-0.1", paths, 2},
    {"nacl-irt-dev-filename-0.2", paths, 7},
    {"nacl-irt-dev-filename-0.3", paths, 16},
    {"nacl-irt-memory-0.1", memory, 3},
    {"nacl-irt-memory-0.2", memory, 4},
    {"nacl-irt-memory-0.3", memory + 1, 3},
    {"nacl-irt-clock_get-0.1", clocks, 2},
    {"nacl-irt-tls-0.1", tls, 2},
    {"nacl-irt-thread-0.1", threads, 3},
    {"nacl-irt-futex-0.1", futexes, 2},
    {"nacl-irt-random-0.1", randomness, 1},
    {"nacl-irt-dev-getpid-0.1", pids, 1},
};

// Gives the number of bytes that it filled in. Zero is silent, since programs ask for an interface
// to learn where they run.
static size_t query(const char *name, void **table, size_t size) {
  for (size_t i = 0; i < sizeof interfaces / sizeof *interfaces; i++) {
    const struct interface *found = &interfaces[i];
    if (strcmp(name, found->name) != 0 || size < found->count * sizeof *table) continue;
    // Another thread may be calling through the table.
    for (size_t j = 0; j < found->count; j++) __atomic_store_n(&table[j], found->routines[j], __ATOMIC_RELAXED);
    return found->count * sizeof *table;
  }
  return 0;
}

// The pexe's _start. Its argument is a row of words: a routine to call at exit or 0, the numbers of
// environment variables and of arguments, the arguments, 0, the variables, 0, the auxiliary vector.
extern void pexe_start(uintptr_t *info);

static uintptr_t *startup_info;

#ifdef __i386__
// This is the same as below, by a call that ends a bundle.
static void enter(void) {
  __asm__ volatile("and $-16, %%esp; sub $12, %%esp; push %0; " CALL_ECX "movl $0, (%%esp); call *%2"
                   : : "a"(startup_info), "c"(pexe_start), "S"(irt_exit) : "memory");
  __builtin_unreachable();
}
#else
static void enter(void) {
  pexe_start(startup_info);
  _exit(0);
}
#endif

int main(int argc, char **argv, char **envp) {
  int envc = 0;
  while (envp[envc]) envc++;
  const uintptr_t auxiliary[] = {AT_SYSINFO, (uintptr_t)query, AT_NULL, 0};
  uintptr_t info[3 + argc + 1 + envc + 1 + 4];
  info[0] = 0, info[1] = envc, info[2] = argc;
  void *end = mempcpy(info + 3, argv, (argc + 1) * sizeof *argv);
  end = mempcpy(end, envp, (envc + 1) * sizeof *envp);
  memcpy(end, auxiliary, sizeof auxiliary);
  startup_info = info;

  // Native Client gives 16 MiB, and unoptimised code needs a few times as much.
  enum { STACK_BYTES = 64 << 20 };
  char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED || mprotect(stack, 16 * PAGE, PROT_NONE) != 0) {
    perror("cannot make the pexe's stack");
    return 1;
  }
  run_on(stack + STACK_BYTES, enter);
  // The first thread has ended, and the others go on.
  syscall(SYS_exit, 0);
}
