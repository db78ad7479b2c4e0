// Shared by the built-in kernels, and put in front of each.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define UNROLL _Pragma("unroll")

// Adds to a 64-bit total, low word first, on devices without 64-bit atomics too. Exactly one addition sees each wrap.
void add_to_total(global uint* total, uint amount) {
  if (atomic_add(total, amount) + amount < amount) atomic_inc(total + 1);
}

