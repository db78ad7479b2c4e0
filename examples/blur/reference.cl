// All 49 products for each pixel, with the edges clamped by hand.
typedef struct {
  float taps[7];
  float gain;
} Filter;

kernel void plain_blur(read_only image2d_t image, Filter filter, write_only image2d_t blurred) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = 0; y < 7; ++y) {
    for (int x = 0; x < 7; ++x) {
      const int2 from = clamp(at + (int2)(x - 3, y - 3), (int2)(0), get_image_dim(image) - 1);
      sum += filter.taps[x] * filter.taps[y] * read_imagef(image, from);
    }
  }
  write_imagef(blurred, at, filter.gain * sum);
}
