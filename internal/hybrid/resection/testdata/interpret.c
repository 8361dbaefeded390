// Tables of labels and of their differences, and a variable that -fcommon makes common.
int steps;
static int total;

static __attribute__((noinline, cold)) void overflow(void) { total %= 50; }

static __attribute__((noinline)) int adjust(int n) {
  static const int distances[] = {&&even - &&even, &&odd - &&even};
  goto *(&&even + distances[n & 1]);
even:
  return n / 2;
odd:
  return n + 3;
}

int interpret(const char *program) {
  static const void *const operations[] = {&&add, &&multiply, &&other, &&stop};
#define NEXT steps++; goto *operations[*program++ - '0']
  NEXT;
add:
  total += 5;
  NEXT;
multiply:
  total *= 7;
  if (total > 200) overflow();
  NEXT;
other:
  total = adjust(total);
  NEXT;
stop:
  return total + steps;
}
