// Products on NVIDIA's matrix units, which OpenCL reaches only through inline PTX. The host defines INSTRUCTION, and the
// types of an operand's and of a sum's register with their constraints.
//
// A warp multiplies 16 x k by k x 8. Member m holds rows m / 4 and m / 4 + 8 of the first factor and column m / 4 of the
// second, all filled with its own number. Of the product it holds those rows' columns 2 (m % 4) and the next.

#ifndef __NV_CL_C_VERSION
#error "matrix units need a compiler that takes PTX"
#endif

#define CHAINS 4
#define UNROLL _Pragma("unroll")

kernel void multiply(global const OPERAND* operands, global uint* totals, uint turns) {
  const OPERAND own = operands[get_local_id(0) % 32 / 4];
  SUM sum[CHAINS][4];
  // Chains that started alike could be merged.
  UNROLL for (int i = 0; i < 4 * CHAINS; ++i) sum[i / 4][i % 4] = i;
  for (uint turn = 0; turn < turns; ++turn) {
    UNROLL for (int i = 0; i < 4 * CHAINS; ++i) {
      SUM* s = sum[i % CHAINS];
      __asm__ volatile("mma.sync.aligned." INSTRUCTION " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                       : SUM_IN(s[0]), SUM_IN(s[1]), SUM_IN(s[2]), SUM_IN(s[3])
                       : OPERAND_IN(own));
    }
  }
  uint total = 0;
  UNROLL for (int i = 0; i < 4 * CHAINS; ++i) total += (uint)sum[i / 4][i % 4] - i;
  totals[get_global_id(0)] = total;
}
