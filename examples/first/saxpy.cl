// y = a * x + y, with ITEMS elements for each work-item.
kernel void saxpy(int n, float a, global const float* x, global float* y) {
  for (int k = 0; k < ITEMS; ++k) {
    const int i = get_global_id(0) + k * get_global_size(0);
    if (i < n) y[i] += a * x[i];
  }
}
