/* Hexagon has no instruction that divides. */

typedef struct {
  u64 quotient, remainder;
} Division;

static Division divide(u64 dividend, u64 divisor) {
  if (divisor == 0)
    __builtin_trap();
  Division result = {0, dividend};
  if (dividend < divisor)
    return result;
  for (int bit = __builtin_clzll(divisor) - __builtin_clzll(dividend); bit >= 0; bit--) {
    if (result.remainder >= divisor << bit) {
      result.remainder -= divisor << bit;
      result.quotient |= 1ULL << bit;
    }
  }
  return result;
}

static u64 negated_if(int condition, u64 value) { return condition ? -value : value; }

static Division divide_signed(long long dividend, long long divisor) {
  Division result = divide(negated_if(dividend < 0, dividend), negated_if(divisor < 0, divisor));
  result.quotient = negated_if((dividend < 0) != (divisor < 0), result.quotient);
  result.remainder = negated_if(dividend < 0, result.remainder);
  return result;
}

WEAK u32 __hexagon_udivsi3(u32 a, u32 b) { return divide(a, b).quotient; }
WEAK u32 __hexagon_umodsi3(u32 a, u32 b) { return divide(a, b).remainder; }
WEAK u64 __hexagon_udivdi3(u64 a, u64 b) { return divide(a, b).quotient; }
WEAK u64 __hexagon_umoddi3(u64 a, u64 b) { return divide(a, b).remainder; }
WEAK int __hexagon_divsi3(int a, int b) { return divide_signed(a, b).quotient; }
WEAK int __hexagon_modsi3(int a, int b) { return divide_signed(a, b).remainder; }
WEAK long long __hexagon_divdi3(long long a, long long b) { return divide_signed(a, b).quotient; }
WEAK long long __hexagon_moddi3(long long a, long long b) { return divide_signed(a, b).remainder; }
