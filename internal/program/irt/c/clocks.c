// Clocks and sleep.

static int deliver_time(int result, const struct timespec *time, struct nacl_time *to) {
  if (result < 0) return last_error();
  if (to) *to = (struct nacl_time){time->tv_sec, time->tv_nsec, 0};
  return 0;
}

static int irt_clock_getres(int id, struct nacl_time *resolution) {
  struct timespec time;
  return deliver_time(clock_getres(id, &time), &time, resolution);
}

static int irt_clock_gettime(int id, struct nacl_time *now) {
  struct timespec time;
  return deliver_time(clock_gettime(id, &time), &time, now);
}

static int irt_gettod(struct nacl_time *now) {
  int error = irt_clock_gettime(CLOCK_REALTIME, now);
  if (!error && now) now->fraction /= 1000;
  return error;
}

static int irt_clock(uint32_t *microseconds) {
  *microseconds = clock();
  return 0;
}

static int irt_nanosleep(const struct nacl_time *duration, struct nacl_time *left) {
  struct timespec time = {.tv_sec = duration->seconds, .tv_nsec = duration->fraction};
  int error = outcome(nanosleep(&time, &time));
  if (error == EINTR) deliver_time(0, &time, left);
  return error;
}

static void *const clocks[] = {irt_clock_getres, irt_clock_gettime};
