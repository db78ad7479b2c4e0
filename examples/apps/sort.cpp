// Sorts keys in place with the tuned radix sort.
#include "common.hpp"

static bool is_right(const Example& example) {
  std::vector<cl_uint> keys = random_numbers<cl_uint>(300007, 0, UINT32_MAX);
  const cl::Buffer buffer = example.upload(keys);

  const hnstune::Settings tuned = example.store.lookup(example.device(), "sort", std::to_string(keys.size()));
  hnstune::Run(tuned, example.queue(), {example.source}).set("keys", buffer).enqueue();

  std::vector<cl_uint> sorted(keys.size());
  cl::copy(example.queue, buffer, sorted.begin(), sorted.end());
  std::sort(keys.begin(), keys.end());
  return sorted == keys;
}

int main(int argc, char** argv) { return run_example(argc, argv, is_right); }
