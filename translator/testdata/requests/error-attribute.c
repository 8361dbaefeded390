// error: function main: it calls bad, .*: must not be called
int puts(const char *);
__attribute__((error("must not be called"), noinline)) void bad(void) { puts("called"); }
int main(void) { bad(); }
