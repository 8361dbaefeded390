// targets: x8664
// flags: -fcf-protection
// warning: the shadow stack is turned off
// want: note.gnu.property.*0xc0,0x04,0x00,0x00,0x00,0x01,0x00,0x00,0x00,
void jump(void **buffer) { __builtin_longjmp(buffer, 1); }
