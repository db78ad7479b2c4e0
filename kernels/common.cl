// Shared by the built-in kernels, and put in front of each.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define UNROLL _Pragma("unroll")

// A CPU core cannot look far enough ahead by itself while it computes, and OpenCL's `prefetch` does nothing on PoCL.
#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH_AHEAD(pointer, bytes) \
  UNROLL for (int line = 0; line < (bytes); line += 64) __builtin_prefetch((const void*)((size_t)(pointer) + 2048 + line))
#else
#define FETCH_AHEAD(pointer, bytes)
#endif

// Adds to a 64-bit total, low word first, on devices without 64-bit atomics too. Exactly one addition sees each wrap.
void add_to_total(global uint* total, uint amount) {
  if (atomic_add(total, amount) + amount < amount) atomic_inc(total + 1);
}

