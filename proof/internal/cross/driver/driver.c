// Calls llc's and szc's version of each case on the rows given on standard input.
//
// Input, for each case: a struct request, then its rows.
// Output, one line for each event:
//   INDEX PAIRING ROW differs THEIRS OURS      (hexadecimal, with the guards)
//   INDEX PAIRING ROW died REASON
//   INDEX 0 0 done
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GUARD = 32, ROOM = 1 << 20, PAGE = 4096 };

typedef void function(void);

#define X(n)                                                                                       \
  __attribute__((weak)) function t##n, sz_t##n, peer##n __asm__("t" #n ".peer"),                   \
      sz_peer##n __asm__("sz_t" #n ".peer");
#include "cases.h"
#undef X

// Index 0 is llc's version, and 1 is szc's.
static const struct {
  function *entry[2], *peer[2];
} cases[] = {
#define X(n) {{t##n, sz_t##n}, {peer##n, sz_peer##n}},
#include "cases.h"
};

struct request {
  uint32_t index, in_size, out_size, rows;
};

// A job is a request with its rows.
static struct job {
  struct request request;
  unsigned char *rows;
} jobs[sizeof cases / sizeof *cases];

// A pairing's low bit picks the entry, and its high bit the peer.
static volatile struct { uint32_t job, pairing, row; } *progress;

// Peers have no parameters to spare for these.
unsigned char *proof_in, *proof_out;

// Calls entry(out, in, peer), and returns nonzero if it changed a register that it must preserve.
int checked_call(void *out, void *in, function *peer, function *entry);
#ifdef __x86_64__
__asm__(".text; checked_call:\n"
        ".irp r,rbx,rbp,r12,r13,r14,r15; push %\\r; movabs $0x5a5a5a5a5a5a5a5a, %\\r; .endr\n"
        "push %rax; call *%rcx; pop %rax; movabs $0x5a5a5a5a5a5a5a5a, %rcx; xor %eax, %eax\n"
        ".irp r,r15,r14,r13,r12,rbp,rbx; cmp %rcx, %\\r; setne %dl; or %dl, %al; pop %\\r; .endr\n"
        "ret");
#elif __aarch64__
// Only the low halves of v8 to v15 are preserved.
__asm__(".text; checked_call:\n"
        "mov x9, 0x5555555555555555\n"
        ".irp r,x19,x20,x21,x22,x23,x24,x25,x26,x27,x28,x29; str \\r, [sp, -16]!; mov \\r, x9; .endr\n"
        ".irp r,d8,d9,d10,d11,d12,d13,d14,d15; str \\r, [sp, -16]!; fmov \\r, x9; .endr\n"
        "str x30, [sp, -16]!; blr x3; ldr x30, [sp], 16; mov x9, 0x5555555555555555; mov w0, 0\n"
        ".irp r,d15,d14,d13,d12,d11,d10,d9,d8; fmov x10, \\r; cmp x10, x9; cinc w0, w0, ne; ldr \\r, [sp], 16; .endr\n"
        ".irp r,x29,x28,x27,x26,x25,x24,x23,x22,x21,x20,x19; cmp \\r, x9; cinc w0, w0, ne; ldr \\r, [sp], 16; .endr\n"
        "ret");
#elif __arm__
__asm__(".text; .arm; .type checked_call, %function; checked_call:\n"
        "push {r3-r11, lr}; vpush {d8-d15}; movw ip, #0x5555; movt ip, #0x5555\n"
        ".irp r,r4,r5,r6,r7,r8,r9,r10,r11; mov \\r, ip; .endr\n"
        ".irp r,d8,d9,d10,d11,d12,d13,d14,d15; vmov \\r, ip, ip; .endr\n"
        "blx r3; movw ip, #0x5555; movt ip, #0x5555; mov r0, #0\n"
        ".irp r,r4,r5,r6,r7,r8,r9,r10,r11; cmp \\r, ip; movne r0, #1; .endr\n"
        ".irp r,d8,d9,d10,d11,d12,d13,d14,d15; vmov r1, r2, \\r; cmp r1, ip; cmpeq r2, ip; movne r0, #1; .endr\n"
        "vpop {d8-d15}; pop {r3-r11, pc}");
// llc calls this to round a double to a half, and libgcc has it under another name.
__asm__(".globl __aeabi_d2h; .type __aeabi_d2h, %function; __aeabi_d2h: b __gnu_d2h_ieee");
#elif __mips__
__asm__(".text; .set push; .set reorder; .set at; checked_call:\n"
        "li $8, 0x55555555\n"
        ".irp r,$f20,$f22,$f24,$f26,$f28,$f30; addiu $sp, -8; sdc1 \\r, 0($sp); mtc1 $8, \\r; mthc1 $8, \\r; .endr\n"
        ".irp r,$16,$17,$18,$19,$20,$21,$22,$23,$30; addiu $sp, -8; sw \\r, 0($sp); move \\r, $8; .endr\n"
        "addiu $sp, -24; sw $31, 16($sp); move $25, $7; jalr $25; lw $31, 16($sp); addiu $sp, 24\n"
        "li $8, 0x55555555; li $2, 0\n"
        ".irp r,$30,$23,$22,$21,$20,$19,$18,$17,$16; xor $9, $8, \\r; or $2, $9; lw \\r, 0($sp); addiu $sp, 8; .endr\n"
        ".irp r,$f30,$f28,$f26,$f24,$f22,$f20; mfc1 $9, \\r; xor $9, $8; or $2, $9; mfhc1 $9, \\r; xor $9, $8\n"
        "or $2, $9; ldc1 \\r, 0($sp); addiu $sp, 8; .endr\n"
        "jr $31; .set pop");
#else
__asm__(".text; checked_call:\n"
        ".irp r,ebx,ebp,esi,edi; push %\\r; mov $0x5a5a5a5a, %\\r; .endr\n"
        ".rept 3; push 28(%esp); .endr; call *44(%esp); add $12, %esp; xor %eax, %eax\n"
        ".irp r,edi,esi,ebp,ebx; cmp $0x5a5a5a5a, %\\r; setne %dl; or %dl, %al; pop %\\r; .endr\n"
        "ret");
#endif

static void die(const struct request *r, const char *reason) {
  printf("%u %u %u died %s\n", r->index, progress->pairing, progress->row, reason);
  fflush(stdout);
}

static void call(const struct request *r, int pairing, unsigned char *result) {
  static _Alignas(64) unsigned char out[ROOM];
  size_t size = r->out_size + 2 * GUARD;
  progress->pairing = pairing;
  memset(out, 0xa5, size);
  proof_out = out + GUARD;
  int clobbered = checked_call(proof_out, proof_in, cases[r->index].peer[pairing >> 1],
                               cases[r->index].entry[pairing & 1]);
  uint16_t x87 = 0;
#if __x86_64__ || __i386__
  __asm__ volatile("fnstsw %0" : "=m"(x87));
#endif
  if (clobbered || x87 & 0x3840) {
    die(r, clobbered ? "a callee-saved register was changed" : "the x87 stack is out of balance");
    _exit(0);
  }
  memcpy(result, out, size);
}

static void print_hex(const unsigned char *bytes, size_t size) {
  putchar_unlocked(' ');
  for (size_t i = 0; i < size; i++) {
    putchar_unlocked("0123456789abcdef"[bytes[i] >> 4]);
    putchar_unlocked("0123456789abcdef"[bytes[i] & 15]);
  }
}

static void compare(const struct request *r, const unsigned char *rows) {
  static unsigned char theirs[ROOM], ours[ROOM];
  size_t size = r->out_size + 2 * GUARD;
  int pairings = cases[r->index].peer[0] ? 4 : 2;
  for (uint32_t row = 0; row < r->rows; row++) {
    progress->row = row;
    for (int pairing = 0; pairing < pairings; pairing++) {
      memcpy(proof_in, rows + row * r->in_size, r->in_size);
      call(r, pairing, pairing ? ours : theirs);
      if (pairing && memcmp(theirs, ours, size)) {
        printf("%u %d %u differs", r->index, pairing, row);
        print_hex(theirs, size);
        print_hex(ours, size);
        putchar('\n');
        fflush(stdout);
      }
    }
  }
  printf("%u 0 0 done\n", r->index);
  fflush(stdout);
}

// An emulator would translate all of this file again in each process. So there, one goes on until a case ends it.
#if __x86_64__ || __i386__
enum { SHARES_PROCESS = 0 };
#else
enum { SHARES_PROCESS = 1 };
#endif

static void run_jobs(uint32_t first, uint32_t end, unsigned char *input_end) {
  for (uint32_t i = first; i < end; i++) {
    progress->job = i;
    proof_in = input_end - jobs[i].request.in_size;
    fesetenv(FE_DFL_ENV);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 5}, 0);
    compare(&jobs[i].request, jobs[i].rows);
  }
}

int main(void) {
  progress = mmap(0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // The input ends at a page that faults, which catches a load that reads too much.
  unsigned char *in = mmap(0, ROOM + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED || in == MAP_FAILED || mprotect(in + ROOM, PAGE, PROT_NONE))
    return perror("mmap"), 1;
  uint32_t count = 0;
  for (struct request r; fread(&r, sizeof r, 1, stdin) == 1; count++) {
    size_t size = (size_t)r.in_size * r.rows;
    jobs[count] = (struct job){r, malloc(size + 1)};
    if (!jobs[count].rows || fread(jobs[count].rows, 1, size, stdin) != size)
      return perror("rows"), 1;
  }
  // The cases run in a child, so that a crash or a hang spoils no other.
  for (uint32_t next = 0; next < count; next = progress->job + 1) {
    progress->job = next;
    pid_t child = fork();
    if (child == 0) {
      run_jobs(next, SHARES_PROCESS ? count : next + 1, in + ROOM);
      _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      return perror("fork"), 1;
    if (status)
      die(&jobs[progress->job].request, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited");
  }
}
