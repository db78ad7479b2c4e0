// The plain stream that the element-wise kernels are measured against.
kernel void stream(global const float4* a, global const float4* b, global float4* o) {
  o[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}
