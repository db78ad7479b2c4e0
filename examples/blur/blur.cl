// Blurs an image with seven taps along each axis. The sampler decides what lies beyond the edges.
//
// METHOD            which of the kernels runs
// GROUP_X, GROUP_Y  the work-group
// ROWS              pixels below one another for each work-item

#define RADIUS 3
#define TAPS (2 * RADIUS + 1)

typedef struct {
  float taps[TAPS];
  float gain;
} Filter;

float4 along_row(read_only image2d_t image, sampler_t sampler, const Filter* filter, int x, int y) {
  float4 sum = 0;
  for (int k = 0; k < TAPS; ++k) sum += filter->taps[k] * read_imagef(image, sampler, (int2)(x + k - RADIUS, y));
  return sum;
}

void put(write_only image2d_t image, int x, int y, float4 pixel) {
  if (x < get_image_width(image) && y < get_image_height(image)) write_imagef(image, (int2)(x, y), pixel);
}

// A work-item keeps the sums of its own rows in registers.
kernel void blur_private(read_only image2d_t image, sampler_t sampler, Filter filter, write_only image2d_t blurred) {
  const int x = get_global_id(0), top = get_global_id(1) * ROWS;
  float4 rows[ROWS + TAPS - 1];
  for (int r = 0; r < ROWS + TAPS - 1; ++r) rows[r] = along_row(image, sampler, &filter, x, top + r - RADIUS);
  for (int r = 0; r < ROWS; ++r) {
    float4 sum = 0;
    for (int k = 0; k < TAPS; ++k) sum += filter.taps[k] * rows[r + k];
    put(blurred, x, top + r, filter.gain * sum);
  }
}

// A work-group shares them in local memory.
kernel void blur_shared(read_only image2d_t image, sampler_t sampler, Filter filter, write_only image2d_t blurred) {
  const int x = get_global_id(0), top = get_group_id(1) * GROUP_Y * ROWS, column = get_local_id(0);
  local float4 rows[GROUP_Y * ROWS + TAPS - 1][GROUP_X];
  for (int r = get_local_id(1); r < GROUP_Y * ROWS + TAPS - 1; r += GROUP_Y)
    rows[r][column] = along_row(image, sampler, &filter, x, top + r - RADIUS);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int r = get_local_id(1); r < GROUP_Y * ROWS; r += GROUP_Y) {
    float4 sum = 0;
    for (int k = 0; k < TAPS; ++k) sum += filter.taps[k] * rows[r + k][column];
    put(blurred, x, top + r, filter.gain * sum);
  }
}
