// Native Client took the numbers of Linux on x86. ARM has others for a few flags, and MIPS also for most errors.

struct renumbering {
  int theirs, ours;
};

#define COUNT(table) (sizeof table / sizeof *table)

// The errors above ERANGE that the runtime's calls can give. All machines agree on those up to there.
static const struct renumbering errors[] = {
    {35, EDEADLK},   {36, ENAMETOOLONG}, {37, ENOLCK},   {38, ENOSYS},     {39, ENOTEMPTY},   {40, ELOOP},
    {75, EOVERFLOW}, {84, EILSEQ},       {95, ENOTSUP},  {104, ECONNRESET}, {107, ENOTCONN},  {110, ETIMEDOUT},
    {116, ESTALE},   {122, EDQUOT},      {125, ECANCELED},
};

static int last_error(void) {
  for (size_t i = 0; i < COUNT(errors); i++)
    if (errors[i].ours == errno) return errors[i].theirs;
  return errno;
}

static int outcome(int64_t result) { return result < 0 ? last_error() : 0; }

static int deliver(int result, int *to) {
  if (result < 0) return last_error();
  *to = result;
  return 0;
}

static int our_flags(int flags, const struct renumbering *table, size_t count) {
  int ours = 0;
  for (size_t i = 0; i < count; i++)
    if (flags & table[i].theirs) ours |= table[i].ours;
  return ours;
}

static int open_flags(int flags) {
  static const struct renumbering table[] = {
      {01, O_WRONLY},    {02, O_RDWR},          {0100, O_CREAT},       {0200, O_EXCL},        {0400, O_NOCTTY},
      {01000, O_TRUNC},  {02000, O_APPEND},     {04000, O_NONBLOCK},   {010000, O_DSYNC},     {020000, O_ASYNC},
      {040000, O_DIRECT}, {0200000, O_DIRECTORY}, {0400000, O_NOFOLLOW}, {02000000, O_CLOEXEC}, {04000000, O_SYNC},
  };
  return our_flags(flags, table, COUNT(table));
}

static int map_flags(int flags) {
  static const struct renumbering table[] = {
      {1, MAP_SHARED}, {2, MAP_PRIVATE}, {0x10, MAP_FIXED}, {0x20, MAP_ANONYMOUS}, {0x4000, MAP_NORESERVE},
  };
  return our_flags(flags, table, COUNT(table));
}
