// Multiply-adds and nothing else. The host appends a line PEAK(name, Scalar, Type) for each type that it wants.
//
// Twelve independent chains hide the latency of a CPU's multiplier, and still fit in its registers. The factor is -1, which
// the compiler cannot know, so two steps cancel and each turn adds exactly 1 to each chain, even in half precision.
// For floats it is the addend too, since a GPU cannot read three different doubles at full speed. Integers would be factored.

#define CHAINS(do) do(0) do(1) do(2) do(3) do(4) do(5) do(6) do(7) do(8) do(9) do(10) do(11)
#define FIVE(steps) steps steps steps steps steps

#define START(j) x##j = starts[get_global_id(0) % 4 + j],
#define STEP(j) x##j = x##j * factor + low;
#define LAST_STEP(j) x##j = x##j * factor + high;
#define GAIN(j) total += x##j - starts[get_global_id(0) % 4 + j];

#define PEAK(name, Scalar, Type)                                                                             \
  kernel void name(global const Type* starts, global Type* totals, int minus_one, int addend, uint turns) {  \
    const int added = (Scalar)0.5f != 0 ? minus_one : addend;                                                \
    const Type factor = (Scalar)minus_one, low = (Scalar)added, high = (Scalar)(added + 1);                  \
    Type CHAINS(START) total = 0;                                                                            \
    for (uint turn = 0; turn < turns; ++turn) {                                                              \
      FIVE(CHAINS(STEP) CHAINS(STEP) CHAINS(STEP))                                                           \
      CHAINS(LAST_STEP)                                                                                      \
    }                                                                                                        \
    CHAINS(GAIN)                                                                                             \
    totals[get_global_id(0)] = total;                                                                        \
  }

