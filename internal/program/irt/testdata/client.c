// Uses the runtime as a pexe does: routines by their places in tables, fields by their offsets.

#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"

typedef int (*routine)();
static routine basic[6], fd[14], path[16], memory[4], clocks[2], tls[2], thread[3], futex[2], randomness[1];
static size_t (*query)(const char *, void *, size_t);

enum { ENOENT = 2, EBADF = 9, EAGAIN = 11, ENOMEM = 12, EINVAL = 22, ENOTTY = 25, ETIMEDOUT = 110, PAGE = 65536 };

void *__pexe_read_tp(void);

#define ASK(name, table) assert(query("nacl-irt-" name, table, sizeof table) == sizeof table)

static void start_up(uintptr_t *info) {
  assert(info[0] == 0 && info[1] == 1 && info[2] == 2);
  assert(!strcmp((char *)info[4], "one two") && !info[5] && !strcmp((char *)info[6], "A=b") && !info[7]);
  assert(info[8] == 32 && info[10] == 0);
  query = (void *)info[9];
  ASK("basic-0.1", basic);
  ASK("dev-fdio-0.3", fd);
  ASK("dev-filename-0.3", path);
  ASK("memory-0.2", memory);
  ASK("clock_get-0.1", clocks);
  ASK("tls-0.1", tls);
  ASK("thread-0.1", thread);
  ASK("futex-0.1", futex);
  ASK("random-0.1", randomness);
  routine table[9] = {0};
  assert(query("nacl-irt-ppapihook-0.1", table, sizeof table) == 0);
  assert(query("nacl-irt-fdio-0.1", table, 28) == 0 && !table[0]);
  assert(query("nacl-irt-fdio-0.1", table, sizeof table) == 32 && table[7] == fd[7] && !table[8]);
  assert(query("nacl-irt-memory-0.3", table, sizeof table) == 12 && table[0] == memory[1]);
  int value, filled;
  assert(basic[5](2, &value) == 0 && value == PAGE);
  assert(basic[5](1, &value) == 0 && value > 0);
  assert(basic[5](99, &value) == EINVAL);
  assert(randomness[0](&value, 4, &filled) == 0 && filled == 4);
}

static void files(void) {
  enum { CLOSE, DUP, DUP2, READ, WRITE, SEEK, FSTAT, GETDENTS, FCHDIR, FCHMOD, FSYNC, FDATASYNC, FTRUNCATE, ISATTY };
  enum { OPEN, STAT, MKDIR, RMDIR, CHDIR, GETCWD, UNLINK, TRUNCATE, LSTAT, LINK, RENAME, SYMLINK, CHMOD, ACCESS, READLINK, UTIMES };
  enum { MODE = 2, SIZE = 5, MODIFIED = 9 };
  char text[4096];
  int file, copy, dir, n;
  int64_t position, stat[14] = {[13] = 7};
  assert(path[OPEN]("missing", 0, 0, &file) == ENOENT);
  assert(path[MKDIR]("d", 0700) == 0 && path[CHDIR]("d") == 0);
  assert(path[GETCWD](text, sizeof text) == 0 && !strcmp(strrchr(text, '/'), "/d"));
  assert(path[OPEN]("f", 0102, 0600, &file) == 0);
  assert(fd[WRITE](file, "hello", 5, &n) == 0 && n == 5 && fd[FSYNC](file) == 0 && fd[FDATASYNC](file) == 0);
  assert(fd[SEEK](file, 5LL << 30, 0, &position) == 0 && position == 5LL << 30);
  assert(fd[SEEK](file, -4LL, 2, &position) == 0 && position == 1);
  assert(fd[DUP](file, &copy) == 0 && fd[DUP2](copy, 77) == 0 && fd[CLOSE](copy) == 0 && fd[CLOSE](copy) == EBADF);
  assert(fd[READ](77, text, 9, &n) == 0 && n == 4 && !memcmp(text, "ello", 4));
  assert(fd[ISATTY](file, &n) == ENOTTY && n == 0);
  assert(fd[FTRUNCATE](file, 3LL) == 0 && fd[FCHMOD](file, 0640) == 0);
  assert(fd[FSTAT](file, stat) == 0 && (int32_t)stat[MODE] == 0100640 && stat[SIZE] == 3 && stat[13] == 7);

  int64_t times[] = {1, 0, 2000000000, 5};
  assert(path[LINK]("f", "g") == 0 && path[RENAME]("g", "h") == 0 && path[SYMLINK]("h", "s") == 0);
  assert(path[TRUNCATE]("s", 2LL) == 0 && path[CHMOD]("s", 0600) == 0 && path[UTIMES]("s", times) == 0);
  assert(path[STAT]("s", stat) == 0 && stat[MODE] == (2LL << 32 | 0100600) && stat[SIZE] == 2);
  assert(stat[MODIFIED] == 2000000000 && stat[MODIFIED + 1] == 5000);
  assert(path[LSTAT]("s", stat) == 0 && (int32_t)stat[MODE] == 0120777);
  assert(path[READLINK]("s", text, 9, &n) == 0 && n == 1 && text[0] == 'h');
  assert(path[UNLINK]("s") == 0 && path[UNLINK]("h") == 0 && path[ACCESS]("h", 0) == ENOENT);

  int seen = 0;
  assert(path[OPEN](".", 0200000, 0, &dir) == 0 && fd[GETDENTS](dir, text, sizeof text, &n) == 0);
  for (char *entry = text; entry < text + n; entry += (unsigned char)entry[16]) {
    seen += !strcmp(entry + 18, ".") + 10 * !strcmp(entry + 18, "..") + 100 * !strcmp(entry + 18, "f");
  }
  assert(seen == 111);

  char *mapped = 0;
  assert(memory[1](&mapped, 2, 1, 2, file, 0LL) == 0 && !memcmp(mapped, "he", 2));
  assert(path[CHDIR]("/") == 0 && fd[FCHDIR](dir) == 0 && path[UNLINK]("f") == 0 && path[RMDIR]("../d") == 0);
}

static void pages(void) {
  enum { SYSBRK, MMAP, MUNMAP, MPROTECT, ANONYMOUS = 0x22, FIXED = 0x10 };
  char *p = 0, *top = 0;
  for (int i = 0; i < 8; i++) {
    assert(memory[MMAP](&p, 1, 3, ANONYMOUS, -1, 0LL) == 0 && (uintptr_t)p % PAGE == 0);
    p[PAGE - 1] = 1;
  }
  char *same = p;
  assert(memory[MMAP](&same, PAGE, 1, ANONYMOUS | FIXED, -1, 0LL) == 0 && same == p && p[PAGE - 1] == 0);
  assert(memory[MPROTECT](p, 1, 3) == 0);
  p[PAGE - 1] = 1;
  assert(memory[MUNMAP](p + 4096, 1) == EINVAL && memory[MUNMAP](p, 1) == 0);
#ifdef __i386__
  assert(memory[MPROTECT](p, 1, 3) == ENOMEM);  // qemu gives another error
#endif
  assert(memory[MMAP](&p, -1, 3, ANONYMOUS, -1, 0LL) == ENOMEM && memory[MMAP](&p, -PAGE, 3, ANONYMOUS, -1, 0LL) == ENOMEM);

  assert(memory[SYSBRK](&top) == 0 && top);
  for (int i = 1; i <= 2; i++) {
    p = top + i * 100000;
    assert(memory[SYSBRK](&p) == 0 && top[99999] == 0 && p[-1] == 0);
    top[99999] = 1;
    assert(memory[SYSBRK](&top) == 0);
  }
  p = top - 1;
  assert(memory[SYSBRK](&p) == ENOMEM);
}

static void times(void) {
  int64_t before[2], after[2], day[2], nap[] = {0, 2000000};
  uint32_t ticks = 0;
  assert(clocks[0](1, 0) == 0 && clocks[0](1, before) == 0 && before[0] == 0 && clocks[1](999, before) == EINVAL);
  assert(clocks[1](1, before) == 0 && basic[3](nap, 0) == 0 && clocks[1](1, after) == 0);
  assert((after[0] - before[0]) * 1000000000 + (int32_t)after[1] - (int32_t)before[1] >= nap[1]);
  time_t now = time(0);
  assert(basic[1](day) == 0 && day[0] >= now && day[0] < now + 600 && (int32_t)day[1] < 1000000);
  assert(basic[2](&ticks) == 0 && ticks > 0 && basic[4]() == 0);
  int word = 1;
  assert(futex[0](&word, 0, 0) == EAGAIN && futex[0](&word, 1, day) == ETIMEDOUT);
}

static char stack[1 << 16];
static _Atomic int32_t stack_in_use = 1;

static void sleeper(void) {
  _Alignas(16) char local;
  char *volatile address = &local;
  assert(address > stack && address < stack + sizeof stack && (uintptr_t)address % 16 == 0);
  int *word = __pexe_read_tp();
  assert(*word == 5 && futex[0](word, 5, 0) == 0);
  thread[1](&stack_in_use);
}

static _Atomic int32_t first_thread_runs = 1;

static void survivor(void) {
  int n;
  while (first_thread_runs) basic[4]();
  fd[4](1, "done\n", 5, &n);
  basic[0](42);
}

static void threads(void) {
  static int mine, word = 5;
  assert(tls[0](&mine) == 0 && thread[2](0) == 0 && thread[0](sleeper, stack + sizeof stack - 3, &word) == 0);
  for (int woken = 0; woken != 1; basic[4]()) assert(futex[1](&word, 9, &woken) == 0);
  while (stack_in_use) basic[4]();
  assert(tls[1]() == (int)&mine && __pexe_read_tp() == &mine);
  // The program outlives its first thread.
  assert(thread[0](survivor, stack + sizeof stack, 0) == 0);
  thread[1](&first_thread_runs);
}

void pexe_start(uintptr_t *info) {
  start_up(info);
  files();
  pages();
  times();
  threads();
}
