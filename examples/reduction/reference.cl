// Slow, and plainly right.
kernel void plain_sum(global const int* numbers, global int* total) { atomic_add(total, numbers[get_global_id(0)]); }
