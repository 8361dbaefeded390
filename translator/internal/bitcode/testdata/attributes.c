// Prints the name of each of LLVM's own attributes. The C interface lacks one function for that, and the headers are
// in another package, so both are declared here.
struct text { const char *bytes; unsigned long length; };
unsigned LLVMGetLastEnumAttributeKind(void);
struct text nameOfKind(unsigned) __asm__("_ZN4llvm9Attribute19getNameFromAttrKindENS0_8AttrKindE");
int printf(const char *, ...);

int main(void) {
  for (unsigned kind = 1; kind < LLVMGetLastEnumAttributeKind(); kind++) {
    printf("%.*s\n", (int)nameOfKind(kind).length, nameOfKind(kind).bytes);
  }
}
