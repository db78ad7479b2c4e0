// Adds HNS numbers on the first OpenCL device with tuned settings, and checks the result: hns_add STORE
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <hnstune/hnstune.hpp>
#include <iostream>
#include <vector>

int main(int argc, char** argv) try {
  const cl_uint count = 100003;
  const cl::Device device = cl::Device::getDefault();
  const cl::CommandQueue queue{cl::Context(device)};

  // 999,999,999 + (i % 999 + 1) carries through all four digits.
  std::vector<cl_float4> a(count, cl_float4{{999, 999, 999, 0}});
  std::vector<cl_float4> b(count);
  for (cl_uint i = 0; i < count; ++i) b[i] = cl_float4{{static_cast<float>(i % 999 + 1), 0, 0, 0}};
  std::vector<cl_float4> sums(count);
  const cl::Buffer left(queue, a.begin(), a.end(), true);
  const cl::Buffer right(queue, b.begin(), b.end(), true);
  const cl::Buffer out(queue, sums.begin(), sums.end(), false);

  const hnstune::Settings tuned =
      hnstune::Store(argc > 1 ? argv[1] : "configs").lookup(device(), "hns-add", std::to_string(count));
  hnstune::Run(tuned, queue()).set("a", left).set("b", right).set("out", out).enqueue();
  cl::copy(queue, out, sums.begin(), sums.end());

  bool same = true;
  for (cl_uint i = 0; i < count; ++i) {
    same = same && sums[i].s[0] == b[i].s[0] - 1 && sums[i].s[1] == 0 && sums[i].s[2] == 0 && sums[i].s[3] == 1;
  }
  std::cout << (same ? "right" : "wrong") << " with " << tuned->options << " (match: " << tuned->match_name << ")\n";
  return same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
