// The other ways to memory: local memory, images and atomics. WORDS is the width of the vectors in local memory.

#define UNROLL _Pragma("unroll")
#define JOIN(a, b) a##b
#define VECTOR(words) JOIN(uint, words)
typedef VECTOR(WORDS) Words;

// Entry i of the tile holds i. Neighbours read neighbouring entries, so no two meet in a bank, and each turn reads others,
// so that no load can be moved out of the loop.
kernel void read_local(global uint* sums, uint turns) {
  local Words tile[2 * ENTRIES];
  const uint member = get_local_id(0);
  for (uint i = member; i < 2 * ENTRIES; i += get_local_size(0)) tile[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  Words even = 0, odd = 0;
  for (uint turn = 0; turn < turns; ++turn) {
    local const Words* from = tile + (member + 32 * turn) % ENTRIES;
    UNROLL for (int j = 0; j < 16; j += 2) {
      even += from[j * ENTRIES / 16];
      odd += from[(j + 1) * ENTRIES / 16];
    }
  }
  const union { Words all; uint word[WORDS]; } sum = {even + odd};
  uint total = 0;
  UNROLL for (int j = 0; j < WORDS; ++j) total += sum.word[j];
  sums[get_global_id(0)] = total;
}

#ifdef HAS_IMAGES
kernel void paint(write_only image2d_t image) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imageui(image, at, (uint4)(at.x, at.y, at.x * 2654435761u, at.y * 2246822519u));
}

// Each work-item sums sixteen pixels of a column.
kernel void read_image(read_only image2d_t image, global uint* sums) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const int x = get_global_id(0), y = get_global_id(1);
  uint4 sum = 0;
  UNROLL for (int j = 0; j < 16; ++j) sum += read_imageui(image, nearest, (int2)(x, 16 * y + j));
  sums[y * get_global_size(0) + x] = sum.x + sum.y + sum.z + sum.w;
}
#endif

// Neighbouring work-items hit neighbouring counters, so this is the rate without conflicts.
kernel void local_atomics(global uint* counters, uint turns) {
  local uint bins[256];
  const uint member = get_local_id(0), members = get_local_size(0);
  for (uint i = member; i < 256; i += members) bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint turn = 0; turn < turns; ++turn) {
    UNROLL for (int j = 0; j < 4; ++j) atomic_inc(bins + (member + 4 * turn) % 64 + 64 * j);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = member; i < 256; i += members) atomic_add(counters + i, bins[i]);
}

kernel void global_atomics(global uint* counters, uint turns) {
  for (uint i = 0; i < 4 * turns; ++i) atomic_inc(counters + ((uint)get_global_id(0) + 4099 * i) % 65536);
}
