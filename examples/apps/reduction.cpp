// Sums a million integers with the tuned reduction.
#include <numeric>

#include "common.hpp"

static bool is_right(const Example& example) {
  std::vector<cl_int> numbers = random_numbers<cl_int>(1000003, -1000, 1000);
  std::vector<cl_int> total(1);
  const cl::Buffer result = example.upload(total);

  const hnstune::Settings tuned = example.store.lookup(example.device(), "reduction", std::to_string(numbers.size()));
  hnstune::Run run(tuned, example.queue(), {example.source});
  run.set("numbers", example.upload(numbers)).set("total", result).enqueue();

  cl::copy(example.queue, result, total.begin(), total.end());
  return total[0] == std::accumulate(numbers.begin(), numbers.end(), 0);
}

int main(int argc, char** argv) { return run_example(argc, argv, is_right); }
