#include <stdint.h>
#include <stdio.h>

__attribute__((noinline)) uint32_t swap_halves(uint32_t *word, uint16_t *halves) {
  *word = 0x00010002;
  uint16_t low = halves[0];
  halves[0] = halves[1];
  halves[1] = low;
  return *word;
}
__attribute__((noinline)) void show(uint32_t word) { printf("%08x\n", word); }

int main(void) {
  static uint32_t word;
  void *volatile view = &word;
  show(swap_halves(&word, view));
}
