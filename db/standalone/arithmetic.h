/* The values of rules, and Python's arithmetic on them. What Python refuses, or 64 bits cannot hold, has no value. */
#pragma once

#include "reals.h"

typedef enum {
  HNSTUNE_TUNED_NO_VALUE,
  HNSTUNE_TUNED_WHOLE,
  HNSTUNE_TUNED_REAL,
  HNSTUNE_TUNED_TEXT,
  HNSTUNE_TUNED_LIST
} hnstune_tuned_value_kind;

typedef struct {
  hnstune_tuned_value_kind kind;
  int64_t whole;    /* or the length of a text or a list */
  double real;      /* also of a whole number */
  const void* data; /* the characters, or the values */
} hnstune_tuned_value;

static const hnstune_tuned_value hnstune_tuned_no_value = {HNSTUNE_TUNED_NO_VALUE, 0, 0, NULL};

static inline hnstune_tuned_value hnstune_tuned_whole(int64_t x) {
  const hnstune_tuned_value value = {HNSTUNE_TUNED_WHOLE, x, (double)x, NULL};
  return value;
}

static inline hnstune_tuned_value hnstune_tuned_real(double x) {
  const hnstune_tuned_value value = {HNSTUNE_TUNED_REAL, 0, x, NULL};
  const int is_nan = !hnstune_tuned_is_finite(x) && hnstune_tuned_bits(x) << 12 != 0;
  return is_nan ? hnstune_tuned_no_value : value;
}

static inline hnstune_tuned_value hnstune_tuned_finite(long double x) {
  return hnstune_tuned_is_finite((double)x) ? hnstune_tuned_real((double)x) : hnstune_tuned_no_value;
}

static inline int hnstune_tuned_is_number(hnstune_tuned_value x) {
  return x.kind == HNSTUNE_TUNED_WHOLE || x.kind == HNSTUNE_TUNED_REAL;
}

static inline int hnstune_tuned_is_true(hnstune_tuned_value x) {
  return x.kind == HNSTUNE_TUNED_REAL ? x.real != 0 : x.whole != 0;
}

/* A real number counts only if it is whole. */
static inline hnstune_tuned_value hnstune_tuned_integer(hnstune_tuned_value x) {
  if (x.kind == HNSTUNE_TUNED_WHOLE) return x;
  const int fits = x.kind == HNSTUNE_TUNED_REAL && hnstune_tuned_abs(x.real) < -(double)INT64_MIN;
  return fits && hnstune_tuned_floor(x.real) == x.real ? hnstune_tuned_whole((int64_t)x.real) : hnstune_tuned_no_value;
}

static inline uint64_t hnstune_tuned_magnitude(int64_t x) { return x < 0 ? 0 - (uint64_t)x : (uint64_t)x; }

static inline hnstune_tuned_value hnstune_tuned_product(int64_t a, int64_t b) {
  const uint64_t most = (uint64_t)INT64_MAX + ((a < 0) != (b < 0));
  if (a != 0 && hnstune_tuned_magnitude(b) > most / hnstune_tuned_magnitude(a)) return hnstune_tuned_no_value;
  return hnstune_tuned_whole(a * b);
}

static inline hnstune_tuned_value hnstune_tuned_real_power(double a, double b) {
  const hnstune_tuned_value whole = hnstune_tuned_integer(hnstune_tuned_real(b));
  if (a == 0 && b < 0) return hnstune_tuned_no_value;
  if (whole.kind) return hnstune_tuned_finite(hnstune_tuned_raise(a, whole.whole));
  if (a < 0 || !hnstune_tuned_is_finite(a)) return hnstune_tuned_no_value;
  if (a == 0) return hnstune_tuned_real(0);
  return hnstune_tuned_finite(b == 0.5 ? hnstune_tuned_sqrt(a) : hnstune_tuned_exp2(b * hnstune_tuned_log2(a)));
}

static inline hnstune_tuned_value hnstune_tuned_on_reals(hnstune_tuned_word op, double a, double b) {
  if (hnstune_tuned_is(op, "+")) return hnstune_tuned_real(a + b);
  if (hnstune_tuned_is(op, "-")) return hnstune_tuned_real(a - b);
  if (hnstune_tuned_is(op, "*")) return hnstune_tuned_real(a * b);
  if (hnstune_tuned_is(op, "**")) return hnstune_tuned_real_power(a, b);
  if (b == 0) return hnstune_tuned_no_value;
  if (hnstune_tuned_is(op, "/")) return hnstune_tuned_real(a / b);
  if (!hnstune_tuned_is_finite(a)) return hnstune_tuned_no_value;
  const double rest = hnstune_tuned_fmod(a, b);
  const int wraps = rest != 0 && (rest < 0) != (b < 0);
  if (hnstune_tuned_is(op, "fmod")) return hnstune_tuned_real(rest);
  if (hnstune_tuned_is(op, "%")) return hnstune_tuned_real(wraps ? rest + b : rest);
  if (hnstune_tuned_is(op, "//")) return hnstune_tuned_real(hnstune_tuned_round((a - rest) / b - wraps));
  return hnstune_tuned_no_value;
}

static inline hnstune_tuned_value hnstune_tuned_scale(int64_t start, int64_t factor, int64_t times) {
  hnstune_tuned_value result = hnstune_tuned_whole(start);
  /* Only 0, 1 and -1 survive 64 rounds, and for them the parity decides. */
  for (int64_t i = 0; result.kind && i < times && i < 64 + times % 2; ++i)
    result = hnstune_tuned_product(result.whole, factor);
  return result;
}

static inline hnstune_tuned_value hnstune_tuned_on_wholes(hnstune_tuned_word op, int64_t a, int64_t b) {
  if (hnstune_tuned_is(op, "+"))
    return (b < 0 ? a < INT64_MIN - b : a > INT64_MAX - b) ? hnstune_tuned_no_value : hnstune_tuned_whole(a + b);
  if (hnstune_tuned_is(op, "-"))
    return (b > 0 ? a < INT64_MIN + b : a > INT64_MAX + b) ? hnstune_tuned_no_value : hnstune_tuned_whole(a - b);
  if (hnstune_tuned_is(op, "*")) return hnstune_tuned_product(a, b);
  if (hnstune_tuned_is(op, "%") || hnstune_tuned_is(op, "//")) {
    if (b == 0) return hnstune_tuned_no_value;
    if (b == -1) return hnstune_tuned_product(a, hnstune_tuned_is(op, "%") ? 0 : -1);
    const int wraps = a % b != 0 && (a < 0) != (b < 0);
    return hnstune_tuned_whole(hnstune_tuned_is(op, "%") ? a % b + (wraps ? b : 0) : a / b - wraps);
  }
  if (hnstune_tuned_is(op, "&")) return hnstune_tuned_whole(a & b);
  if (hnstune_tuned_is(op, "|")) return hnstune_tuned_whole(a | b);
  if (hnstune_tuned_is(op, "^")) return hnstune_tuned_whole(a ^ b);
  if (b >= 0 && hnstune_tuned_is(op, "**")) return hnstune_tuned_scale(1, a, b);
  if (b >= 0 && hnstune_tuned_is(op, "<<")) return hnstune_tuned_scale(a, 2, b);
  if (b >= 0 && hnstune_tuned_is(op, ">>")) return hnstune_tuned_whole(a >> (b < 63 ? b : 63));
  if (hnstune_tuned_is(op, "gcd") || hnstune_tuned_is(op, "lcm")) {
    if (a == INT64_MIN || b == INT64_MIN) return hnstune_tuned_no_value;
    int64_t divisor = llabs(a);
    for (int64_t other = llabs(b), rest = 0; other != 0; divisor = other, other = rest) rest = divisor % other;
    if (hnstune_tuned_is(op, "gcd") || divisor == 0) return hnstune_tuned_whole(divisor);
    return hnstune_tuned_product(llabs(a) / divisor, llabs(b));
  }
  return hnstune_tuned_on_reals(op, (double)a, (double)b);
}

/* Of two numbers. */
static inline int hnstune_tuned_less(hnstune_tuned_value a, hnstune_tuned_value b) {
  if (a.real != b.real) return a.real < b.real;
  a = hnstune_tuned_integer(a);
  b = hnstune_tuned_integer(b);
  return a.kind && b.kind && a.whole < b.whole;
}

/* Of numbers and texts. */
static inline int hnstune_tuned_equal(hnstune_tuned_value a, hnstune_tuned_value b) {
  if (hnstune_tuned_is_number(a) && hnstune_tuned_is_number(b))
    return !hnstune_tuned_less(a, b) && !hnstune_tuned_less(b, a);
  return a.kind == HNSTUNE_TUNED_TEXT && b.kind == HNSTUNE_TUNED_TEXT && a.whole == b.whole &&
         memcmp(a.data, b.data, (size_t)a.whole) == 0;
}

static inline hnstune_tuned_value hnstune_tuned_binary(hnstune_tuned_word op, hnstune_tuned_value a,
                                                       hnstune_tuned_value b) {
  if (hnstune_tuned_is(op, "==")) return hnstune_tuned_whole(hnstune_tuned_equal(a, b));
  if (hnstune_tuned_is(op, "any")) return hnstune_tuned_whole(hnstune_tuned_is_true(a) || hnstune_tuned_is_true(b));
  if (hnstune_tuned_is(op, "all")) return hnstune_tuned_whole(hnstune_tuned_is_true(a) && hnstune_tuned_is_true(b));
  if (!hnstune_tuned_is_number(a) || !hnstune_tuned_is_number(b)) return hnstune_tuned_no_value;
  if (hnstune_tuned_is(op, "<")) return hnstune_tuned_whole(hnstune_tuned_less(a, b));
  if (hnstune_tuned_is(op, "<=")) return hnstune_tuned_whole(!hnstune_tuned_less(b, a));
  if (hnstune_tuned_is(op, "min")) return hnstune_tuned_less(b, a) ? b : a;
  if (hnstune_tuned_is(op, "max")) return hnstune_tuned_less(a, b) ? b : a;
  if (a.kind == HNSTUNE_TUNED_REAL || b.kind == HNSTUNE_TUNED_REAL) return hnstune_tuned_on_reals(op, a.real, b.real);
  return hnstune_tuned_on_wholes(op, a.whole, b.whole);
}

static inline hnstune_tuned_value hnstune_tuned_rounded(hnstune_tuned_value x, double rounded) {
  return hnstune_tuned_integer(x.kind == HNSTUNE_TUNED_WHOLE ? x : hnstune_tuned_real(rounded));
}

static inline hnstune_tuned_value hnstune_tuned_unary(hnstune_tuned_word op, hnstune_tuned_value x) {
  if (hnstune_tuned_is(op, "not")) return hnstune_tuned_whole(!hnstune_tuned_is_true(x));
  if (!hnstune_tuned_is_number(x)) return hnstune_tuned_no_value;
  const double below = hnstune_tuned_floor(x.real);
  const double above = -hnstune_tuned_floor(-x.real);
  if (hnstune_tuned_is(op, "floor")) return hnstune_tuned_rounded(x, below);
  if (hnstune_tuned_is(op, "ceil")) return hnstune_tuned_rounded(x, above);
  if (hnstune_tuned_is(op, "trunc")) return hnstune_tuned_rounded(x, x.real < 0 ? above : below);
  if (hnstune_tuned_is(op, "round")) return hnstune_tuned_rounded(x, hnstune_tuned_round(x.real));
  if (hnstune_tuned_is(op, "whole")) return hnstune_tuned_integer(x);
  if (hnstune_tuned_is(op, "float")) return hnstune_tuned_real(x.real);
  if (hnstune_tuned_is(op, "abs")) {
    return x.kind == HNSTUNE_TUNED_REAL ? hnstune_tuned_real(hnstune_tuned_abs(x.real))
                                        : hnstune_tuned_product(x.whole, x.whole < 0 ? -1 : 1);
  }
  if (hnstune_tuned_is(op, "exp")) return hnstune_tuned_finite(hnstune_tuned_exp2(x.real / HNSTUNE_TUNED_LN2));
  if (hnstune_tuned_is(op, "sqrt")) return hnstune_tuned_real_power(x.real, 0.5);
  if (hnstune_tuned_is(op, "isqrt") && x.kind == HNSTUNE_TUNED_WHOLE && x.whole >= 0) {
    int64_t root = (int64_t)hnstune_tuned_real_power(x.real, 0.5).real + 1;
    while (root > 0 && root > x.whole / root) --root;
    return hnstune_tuned_whole(root);
  }
  if (x.real <= 0 || !hnstune_tuned_is_finite(x.real)) return hnstune_tuned_no_value;
  if (hnstune_tuned_is(op, "log2")) return hnstune_tuned_finite(hnstune_tuned_log2(x.real));
  if (hnstune_tuned_is(op, "log")) return hnstune_tuned_finite(hnstune_tuned_log2(x.real) * HNSTUNE_TUNED_LN2);
  if (hnstune_tuned_is(op, "log10")) return hnstune_tuned_finite(hnstune_tuned_log2(x.real) * HNSTUNE_TUNED_LOG10_OF_2);
  return hnstune_tuned_no_value;
}
