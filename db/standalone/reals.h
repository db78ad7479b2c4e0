/* What the rules need of <math.h>, so that no application has to link it. Logarithms and powers are worked out in long
 * double, and now and then differ from the C library's in the last bit. The others are exact. */
#pragma once

#include "support.h"

#define HNSTUNE_TUNED_LN2 0.693147180559945309417232121458176568L
#define HNSTUNE_TUNED_LOG10_OF_2 0.301029995663981195213738894724493027L
#define HNSTUNE_TUNED_2_TO_52 4503599627370496.0

static inline uint64_t hnstune_tuned_bits(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

/* By its bits, which also holds under -ffast-math. */
static inline int hnstune_tuned_is_finite(double x) { return (hnstune_tuned_bits(x) >> 52 & 2047) != 2047; }

static inline double hnstune_tuned_abs(double x) { return x <= 0 ? 0 - x : x; }

static inline double hnstune_tuned_floor(double x) {
  if (!(hnstune_tuned_abs(x) < HNSTUNE_TUNED_2_TO_52)) return x;
  const double truncated = (double)(int64_t)x;
  return truncated > x ? truncated - 1 : truncated;
}

/* A half goes to the even neighbour. */
static inline double hnstune_tuned_round(double x) {
  const double below = hnstune_tuned_floor(x);
  const int up = x > below && (x > below + 0.5 || (x == below + 0.5 && (int64_t)below % 2 != 0));
  return up ? below + 1 : below;
}

/* Of a finite `a` and a `b` other than 0, by long division. */
static inline double hnstune_tuned_fmod(double a, double b) {
  const double divisor = hnstune_tuned_abs(b);
  double rest = hnstune_tuned_abs(a);
  double part = divisor;
  while (part <= rest / 2) part *= 2;
  while (rest >= divisor) {
    if (rest >= part) rest -= part;
    part /= 2;
  }
  return a < 0 ? -rest : rest;
}

/* Of a finite number above 0: 54 bits of the root, one at a time, and then rounded. */
static inline double hnstune_tuned_sqrt(double x) {
  double scale = 1 / HNSTUNE_TUNED_2_TO_52;
  while (x >= 4) {
    x /= 4;
    scale *= 2;
  }
  while (x < 1) {
    x *= 4;
    scale /= 2;
  }
  uint64_t digits = (uint64_t)(x * HNSTUNE_TUNED_2_TO_52) << 10;
  uint64_t root = 0;
  uint64_t rest = 0;
  for (int bit = 0; bit < 54; ++bit, digits <<= 2) {
    const uint64_t next = root << 2 | 1;
    rest = rest << 2 | digits >> 62;
    root = root << 1 | (rest >= next);
    if (rest >= next) rest -= next;
  }
  root = (root + 1) / 2;
  return (double)root * scale;
}

/* Of a finite number above 0, by the series of artanh. */
static inline long double hnstune_tuned_log2(long double x) {
  int exponent = 0;
  while (x > 1.5L) {
    x /= 2;
    ++exponent;
  }
  while (x < 0.75L) {
    x *= 2;
    --exponent;
  }
  const long double ratio = (x - 1) / (x + 1);
  long double sum = 0;
  for (int odd = 31; odd > 0; odd -= 2) sum = sum * ratio * ratio + 2.0L / odd;
  return exponent + sum * ratio / HNSTUNE_TUNED_LN2;
}

static inline long double hnstune_tuned_raise(long double base, int64_t exponent) {
  long double result = 1;
  for (int64_t bits = exponent; bits != 0; bits /= 2, base *= base) {
    if (bits % 2 != 0) result *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

static inline long double hnstune_tuned_exp2(long double x) {
  const long double beyond_doubles = 2000;
  x = x > beyond_doubles ? beyond_doubles : x > -beyond_doubles ? x : -beyond_doubles;
  const int64_t whole = (int64_t)hnstune_tuned_round((double)x);
  long double sum = 1;
  for (int term = 18; term > 0; --term) sum = 1 + sum * (x - (long double)whole) * HNSTUNE_TUNED_LN2 / term;
  return sum * hnstune_tuned_raise(2, whole);
}

/* The bits of the nearest 16-bit float. */
static inline uint64_t hnstune_tuned_half(double x) {
  const uint64_t sign = hnstune_tuned_bits(x) >> 63 << 15;
  double scaled = hnstune_tuned_abs(x) * (1 << 24);
  uint64_t exponent = 0;
  if (hnstune_tuned_abs(x) >= 65520) return sign | 0x7c00;
  while (scaled >= 2048) {
    scaled /= 2;
    ++exponent;
  }
  return sign | ((exponent << 10) + (uint64_t)hnstune_tuned_round(scaled));
}
