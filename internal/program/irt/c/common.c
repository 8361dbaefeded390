// What the files of the runtime share. They are compiled as one, in the order that irt.go gives.
//
// A routine of an interface returns 0 or an error number, and gives its results through pointers.
// Native Client's structs differ from Linux's: times have 64 bits, and 64-bit fields are aligned to 8.

#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#define _TIME_BITS 64

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// Both a timespec and a timeval.
struct nacl_time {
  int64_t seconds;
  int32_t fraction;
  int32_t padding;
};
