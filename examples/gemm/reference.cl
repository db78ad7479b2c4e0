// The textbook product, which every candidate must match.
kernel void plain_gemm(int m, int n, int k, global const float* a, global const float* b, global float* c) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int step = 0; step < k; ++step) sum += a[row * k + step] * b[step * n + column];
  c[row * n + column] = sum;
}
