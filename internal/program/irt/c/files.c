// Files, by descriptor and by path.

struct nacl_stat {
  uint64_t device, inode;
  uint32_t mode, links, user, group;
  uint64_t special_device;
  int64_t size;
  int32_t block_size, blocks;
  struct {
    int64_t seconds, nanoseconds;
  } accessed, modified, changed;
};
_Static_assert(sizeof(struct nacl_stat) == 104, "the size that a pexe expects");

static int deliver_stat(int result, const struct stat *s, struct nacl_stat *to) {
  if (result < 0) return last_error();
  *to = (struct nacl_stat){
      s->st_dev, s->st_ino, s->st_mode, s->st_nlink, s->st_uid, s->st_gid,
      s->st_rdev, s->st_size, s->st_blksize, s->st_blocks,
      {s->st_atim.tv_sec, s->st_atim.tv_nsec},
      {s->st_mtim.tv_sec, s->st_mtim.tv_nsec},
      {s->st_ctim.tv_sec, s->st_ctim.tv_nsec},
  };
  return 0;
}

static int irt_close(int fd) { return outcome(close(fd)); }
static int irt_dup(int fd, int *copy) { return deliver(dup(fd), copy); }
static int irt_dup2(int fd, int copy) { return outcome(dup2(fd, copy)); }
static int irt_read(int fd, void *buffer, size_t size, int *done) { return deliver(read(fd, buffer, size), done); }
static int irt_write(int fd, const void *buffer, size_t size, int *done) { return deliver(write(fd, buffer, size), done); }
static int irt_fchdir(int fd) { return outcome(fchdir(fd)); }
static int irt_fchmod(int fd, mode_t mode) { return outcome(fchmod(fd, mode)); }
static int irt_fsync(int fd) { return outcome(fsync(fd)); }
static int irt_fdatasync(int fd) { return outcome(fdatasync(fd)); }
static int irt_ftruncate(int fd, int64_t size) { return outcome(ftruncate(fd, size)); }
static int irt_isatty(int fd, int *answer) { return (*answer = isatty(fd)) ? 0 : last_error(); }

static int irt_seek(int fd, int64_t offset, int whence, int64_t *position) {
  if ((offset = lseek(fd, offset, whence)) < 0) return last_error();
  *position = offset;
  return 0;
}

static int irt_fstat(int fd, struct nacl_stat *to) {
  struct stat s;
  return deliver_stat(fstat(fd, &s), &s, to);
}

// An entry is Linux's without the byte for the file's type, which comes before the name.
static int irt_getdents(int fd, char *entries, size_t size, int *done) {
  enum { LENGTH = 16, TYPE = 18, NAME = 19 };
  int filled = syscall(SYS_getdents64, fd, entries, size);
  uint16_t length;
  for (int at = 0; at < filled; at += length) {
    memcpy(&length, entries + at + LENGTH, sizeof length);
    memmove(entries + at + TYPE, entries + at + NAME, length - NAME);
  }
  return deliver(filled, done);
}

static void *const descriptors[] = {
    irt_close,    irt_dup,    irt_dup2,   irt_read,  irt_write,     irt_seek,      irt_fstat,
    irt_getdents, irt_fchdir, irt_fchmod, irt_fsync, irt_fdatasync, irt_ftruncate, irt_isatty,
};

static int irt_open(const char *path, int flags, mode_t mode, int *fd) {
  return deliver(open(path, open_flags(flags), mode), fd);
}

static int irt_mkdir(const char *path, mode_t mode) { return outcome(mkdir(path, mode)); }
static int irt_rmdir(const char *path) { return outcome(rmdir(path)); }
static int irt_chdir(const char *path) { return outcome(chdir(path)); }
static int irt_getcwd(char *path, size_t size) { return outcome(syscall(SYS_getcwd, path, size)); }
static int irt_unlink(const char *path) { return outcome(unlink(path)); }
static int irt_truncate(const char *path, int64_t size) { return outcome(truncate(path, size)); }
static int irt_link(const char *from, const char *to) { return outcome(link(from, to)); }
static int irt_rename(const char *from, const char *to) { return outcome(rename(from, to)); }
static int irt_symlink(const char *from, const char *to) { return outcome(symlink(from, to)); }
static int irt_chmod(const char *path, mode_t mode) { return outcome(chmod(path, mode)); }
static int irt_access(const char *path, int mode) { return outcome(access(path, mode)); }

static int irt_stat(const char *path, struct nacl_stat *to) {
  struct stat s;
  return deliver_stat(stat(path, &s), &s, to);
}

static int irt_lstat(const char *path, struct nacl_stat *to) {
  struct stat s;
  return deliver_stat(lstat(path, &s), &s, to);
}

static int irt_readlink(const char *path, char *buffer, size_t size, int *done) {
  return deliver(readlink(path, buffer, size), done);
}

static int irt_utimes(const char *path, const struct nacl_time *times) {
  if (!times) return outcome(utimes(path, NULL));
  struct timeval both[] = {{times[0].seconds, times[0].fraction}, {times[1].seconds, times[1].fraction}};
  return outcome(utimes(path, both));
}

static void *const paths[] = {
    irt_open,  irt_stat, irt_mkdir,  irt_rmdir,   irt_chdir, irt_getcwd, irt_unlink,   irt_truncate,
    irt_lstat, irt_link, irt_rename, irt_symlink, irt_chmod, irt_access, irt_readlink, irt_utimes,
};
