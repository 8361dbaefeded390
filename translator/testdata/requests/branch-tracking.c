// targets: x8664 x8632
// flags: -fcf-protection -fexceptions
// want: dispatch: endbr.* \.byte 0x3e jmp[lq] \*.* threaded:
// want: threaded: endbr(.*: endbr){2}.* cleans:
// want: cleans: endbr.*: endbr.* resumes:
// want: call[lq] _setjmp@PLT endbr
// want: untracked: [^e].* \.byte 0x3e call[lq] \*
// want on x8664: note.gnu.property.* 0x02,0x00,0x00,0xc0,0x04,0x00,0x00,0x00,0x03,0x00,0x00,0x00,0x00,0x00,0x00,0x00 \.
// want on x8632: note.gnu.property.* 0x02,0x00,0x00,0xc0,0x04,0x00,0x00,0x00,0x03,0x00,0x00,0x00 \.
void a(void), b(void), c(void), d(void), release(int *);
void dispatch(int n) {
  switch (n) {
  case 0: a();
  case 1: b();
  case 2: c();
  case 3: d();
  case 4: a();
  }
}
void threaded(unsigned char *code) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[*code++];
first:
  a();
  goto *labels[*code++];
second:
  b();
}
void cleans(void) {
  __attribute__((cleanup(release))) int resource = 0;
  a();
}
__attribute__((returns_twice)) int _setjmp(void *);
int resumes(void *buffer) { return _setjmp(buffer) + 1; }
__attribute__((nocf_check)) void untracked(void (*f)(void) __attribute__((nocf_check))) { f(); }
