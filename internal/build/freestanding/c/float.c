/* The arithmetic of doubles, which v60 can only compare and convert. Results are rounded to nearest, and set no flags.
   A double has enough bits that a float's quotient or root may be rounded twice. */

#define SIGN (1ULL << 63)
#define INFINITE (0x7ffULL << 52)
#define NOT_A_NUMBER (~0ULL)

typedef union {
  double number;
  u64 bits;
} Double;

static u64 bits_of(double number) { return (Double){.number = number}.bits; }
static double from_bits(u64 bits) { return (Double){.bits = bits}.number; }
static u64 magnitude(double number) { return bits_of(number) & ~SIGN; }

/* The value is the significand times two to the exponent. */
typedef struct {
  u64 significand;
  int exponent;
} Parts;

/* It takes a finite number other than zero, and leaves the highest bit at 61. */
static Parts unpack(double number) {
  int field = magnitude(number) >> 52;
  u64 significand = (magnitude(number) & ~INFINITE) | (u64)(field != 0) << 52;
  int shift = __builtin_clzll(significand) - 2;
  return (Parts){significand << shift, (field ? field : 1) - 1075 - shift};
}

/* The lowest bit of the result is set if any are lost. */
static u64 shift_sticky(u64 value, int count) {
  if (count > 63)
    return value != 0;
  return value >> count | ((value & ((1ULL << count) - 1)) != 0);
}

static double pack(u64 sign, u64 significand, int exponent) {
  int shift = __builtin_clzll(significand);
  int field = exponent - shift + 63 + 1023;
  significand <<= shift;
  if (field >= 0x7ff)
    return from_bits(sign | INFINITE);
  if (field < 1) {
    significand = shift_sticky(significand, 1 - field);
    field = 1;
  }
  u64 kept = significand >> 11;
  u32 lost = significand & 0x7ff;
  kept += lost + (kept & 1) > 0x400;
  return from_bits(sign | (((u64)(field - 1) << 52) + kept)); /* the leading bit adds one to the field */
}

static double sum(double a, double b) {
  if (magnitude(a) < magnitude(b))
    return sum(b, a);
  int subtracts = (bits_of(a) ^ bits_of(b)) >> 63;
  if (subtracts && magnitude(a) == magnitude(b))
    return from_bits(magnitude(a) >= INFINITE ? NOT_A_NUMBER : 0);
  if (magnitude(a) >= INFINITE || magnitude(b) == 0)
    return a;
  Parts x = unpack(a), y = unpack(b);
  u64 aligned = shift_sticky(y.significand, x.exponent - y.exponent);
  return pack(bits_of(a) & SIGN, x.significand + negated_if(subtracts, aligned), x.exponent);
}

static double difference(double a, double b) { return sum(a, from_bits(bits_of(b) ^ SIGN)); }

static double product(double a, double b) {
  if (magnitude(a) < magnitude(b))
    return product(b, a);
  u64 sign = (bits_of(a) ^ bits_of(b)) & SIGN;
  if (magnitude(a) >= INFINITE)
    return from_bits(magnitude(a) > INFINITE || magnitude(b) == 0 ? NOT_A_NUMBER : sign | INFINITE);
  if (magnitude(b) == 0)
    return from_bits(sign);
  Parts x = unpack(a), y = unpack(b);
  u64 x_high = x.significand >> 32, x_low = (u32)x.significand;
  u64 y_high = y.significand >> 32, y_low = (u32)y.significand;
  u64 low = x_low * y_low;
  u64 middle = x_high * y_low + x_low * y_high + (low >> 32);
  u64 high = x_high * y_high + (middle >> 32);
  return pack(sign, high | ((u32)(middle | low) != 0), x.exponent + y.exponent + 64);
}

static double quotient(double a, double b) {
  u64 sign = (bits_of(a) ^ bits_of(b)) & SIGN;
  int is_infinite = magnitude(a) == INFINITE || magnitude(b) == 0;
  int is_zero = magnitude(a) == 0 || magnitude(b) == INFINITE;
  if (magnitude(a) > INFINITE || magnitude(b) > INFINITE || (is_infinite && is_zero))
    return from_bits(NOT_A_NUMBER);
  if (is_infinite || is_zero)
    return from_bits(is_infinite ? sign | INFINITE : sign);
  Parts x = unpack(a), y = unpack(b);
  u64 rest = x.significand, result = 0;
  for (int bit = 60; bit >= 0; bit--) {
    if (rest >= y.significand) {
      rest -= y.significand;
      result |= 1ULL << bit;
    }
    rest <<= 1;
  }
  return pack(sign, result | (rest != 0), x.exponent - y.exponent - 60);
}

/* It brings down two bits a step, and goes on with zeros after the significand's 32 pairs. */
static double root(double a) {
  if (magnitude(a) == 0 || bits_of(a) == INFINITE)
    return a;
  if (bits_of(a) > INFINITE)
    return from_bits(NOT_A_NUMBER);
  enum { STEPS = 58 };
  Parts x = unpack(a);
  u64 pairs = x.significand << (x.exponent & 1), rest = 0, result = 0;
  for (int step = 0; step < STEPS; step++) {
    rest = rest << 2 | pairs >> 62;
    pairs <<= 2;
    u64 trial = result << 2 | 1;
    result <<= 1;
    if (rest >= trial) {
      rest -= trial;
      result |= 1;
    }
  }
  return pack(0, result | (rest != 0), (x.exponent >> 1) - (STEPS - 32));
}

static float float_quotient(float a, float b) { return quotient(a, b); }
static float float_root(float a) { return root(a); }

ALIAS(__hexagon_adddf3, sum);
ALIAS(__hexagon_subdf3, difference);
ALIAS(__hexagon_muldf3, product);
ALIAS(__hexagon_divdf3, quotient);
ALIAS(__hexagon_divsf3, float_quotient);
ALIAS(__hexagon_sqrtf, float_root);
ALIAS(sqrt, root);
ALIAS(sqrtf, float_root);

/* These are for -ffast-math. */
ALIAS(__hexagon_fast_adddf3, sum);
ALIAS(__hexagon_fast_subdf3, difference);
ALIAS(__hexagon_fast_muldf3, product);
ALIAS(__hexagon_fast_divdf3, quotient);
ALIAS(__hexagon_fast_divsf3, float_quotient);
ALIAS(__hexagon_fast2_sqrtdf2, root);
ALIAS(__hexagon_fast2_sqrtf, float_root);
