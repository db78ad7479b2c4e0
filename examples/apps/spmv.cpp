// Multiplies a sparse matrix by a vector, with the winner of the size that is most like it.
#include <numeric>

#include "common.hpp"

static bool is_right(const Example& example) {
  const size_t rows = 50000;
  const std::vector<cl_uint> lengths = random_numbers<cl_uint>(rows, 0, 41);
  std::vector<cl_uint> starts(rows + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  std::vector<cl_uint> columns = random_numbers<cl_uint>(starts[rows], 0, rows);
  std::vector<cl_float> values = random_numbers<cl_float>(starts[rows], -1, 1);
  std::vector<cl_float> x = random_numbers<cl_float>(rows, -1, 1);
  std::vector<cl_float> y(rows);
  const cl::Buffer result = example.upload(y);

  const hnstune::Settings tuned = example.store.lookup(example.device(), "spmv", "rows=50000,length=20");
  hnstune::Run run(tuned, example.queue(), {example.source});
  run.set("starts", example.upload(starts)).set("columns", example.upload(columns));
  run.set("values", example.upload(values)).set("x", example.upload(x)).set("y", result).enqueue();

  cl::copy(example.queue, result, y.begin(), y.end());
  for (size_t row = 0; row < rows; ++row) {
    for (cl_uint i = starts[row]; i < starts[row + 1]; ++i) y[row] -= values[i] * x[columns[i]];
  }
  return std::all_of(y.begin(), y.end(), [](float error) { return std::abs(error) < 1e-4; });
}

int main(int argc, char** argv) { return run_example(argc, argv, is_right); }
