extern "C" {
int printf(const char *, ...), catcher();
extern struct { char tag; int *inside; long long wide; int *before; int (*function)(); } mixed;
extern int distance, wrapped, *asm_pointer;
int outside = 20, started;
__thread int theirs = 5000, theirsNearby = 60000;
void start() { started++; }
void thrower() { throw 1; }
}

int main() {
  printf("%d %d %d %d ", catcher(), started, wrapped, *asm_pointer);
  printf("%d %lld %d %d ", *mixed.inside, mixed.wide, mixed.before[1], mixed.function == catcher);
  printf("%d", *(int *)((unsigned)&distance + distance));
}
