/* The routines of <string.h> into which LLVM turns copies, comparisons and loops. */

static void *move(void *to, const void *from, size_t size) {
  char *target = to;
  const char *source = from;
  if ((size_t)target - (size_t)source >= size) {
    for (size_t i = 0; i < size; i++)
      target[i] = source[i];
  } else {
    while (size--)
      target[size] = source[size];
  }
  return to;
}
ALIAS(memmove, move);
ALIAS(memcpy, move);
ALIAS(__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes, move);

WEAK void *memset(void *to, int byte, size_t size) {
  for (size_t i = 0; i < size; i++)
    ((char *)to)[i] = byte;
  return to;
}

static int compare(const void *first, const void *second, size_t size) {
  const unsigned char *a = first, *b = second;
  for (size_t i = 0; i < size; i++)
    if (a[i] != b[i])
      return a[i] - b[i];
  return 0;
}
ALIAS(memcmp, compare);
ALIAS(bcmp, compare);

WEAK size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}
