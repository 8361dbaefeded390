// Memory. Native Client's pages have 64 KiB, and allocators count on that alignment.

enum { PAGE = 1 << 16 };

static size_t whole_pages(size_t size) { return (size + PAGE - 1) & -PAGE; }

// Takes address space that starts at a page, or gives NULL.
static char *reserve(void *hint, size_t size) {
  if (size + PAGE < size) return NULL;
  char *room = mmap(hint, size + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return NULL;
  char *start = (char *)whole_pages((uintptr_t)room);
  if (start > room) munmap(room, start - room);
  munmap(start + size, room + PAGE - start);
  return start;
}

static int irt_mmap(void **address, size_t size, int protection, int flags, int fd, int64_t offset) {
  flags = map_flags(flags);
  int fixed = flags & MAP_FIXED;
  if (size == 0 || (fixed && (uintptr_t)*address % PAGE != 0)) return EINVAL;
  if ((size = whole_pages(size)) == 0) return ENOMEM;
  void *start = fixed ? *address : reserve(*address, size);
  if (!start) return ENOMEM;
  if (mmap(start, size, protection, flags | MAP_FIXED, fd, offset) == MAP_FAILED) {
    int error = last_error();
    if (!fixed) munmap(start, size);
    return error;
  }
  *address = start;
  return 0;
}

static int irt_munmap(void *address, size_t size) {
  return (uintptr_t)address % PAGE != 0 ? EINVAL : outcome(munmap(address, whole_pages(size)));
}

static int irt_mprotect(void *address, size_t size, int protection) {
  return (uintptr_t)address % PAGE != 0 ? EINVAL : outcome(mprotect(address, whole_pages(size), protection));
}

// Moves the break to *wanted, or tells where it is. The process's own break is the C library's.
static int irt_sysbrk(char **wanted) {
#ifdef __mips__
  enum { HEAP_BYTES = 1 << 29 };  // a process has only 2 GiB
#else
  enum { HEAP_BYTES = 1 << 30 };
#endif
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  // Nothing from untouched on has been handed out, so it is still zero.
  static char *start, *current, *untouched;
  int error = 0;
  pthread_mutex_lock(&lock);
  if (!start) start = current = untouched = reserve(NULL, HEAP_BYTES);
  size_t size = (uintptr_t)*wanted - (uintptr_t)start;
  if (start && !*wanted) {
    *wanted = current;
  } else if (!start || size > HEAP_BYTES || (size > 0 && mprotect(start, whole_pages(size), PROT_READ | PROT_WRITE) != 0)) {
    error = ENOMEM;
  } else {
    if (*wanted > current) memset(current, 0, (*wanted < untouched ? *wanted : untouched) - current);
    current = *wanted;
    if (current > untouched) untouched = current;
  }
  pthread_mutex_unlock(&lock);
  return error;
}

static void *const memory[] = {irt_sysbrk, irt_mmap, irt_munmap, irt_mprotect};
