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
  const cl::Context context(device);
  const cl::CommandQueue queue(context);

  // The settings, and the kernel built with them.
  const hnstune::Settings tuned =
      hnstune::Store(argc > 1 ? argv[1] : "configs").lookup(device(), "hns-add", std::to_string(count));
  const cl::Program program(context, tuned->source);
  program.build(tuned->options);
  cl::Kernel kernel(program, tuned->entry);

  // 999,999,999 + (i % 999 + 1) carries through all four digits.
  std::vector<cl_float4> a(count, cl_float4{{999, 999, 999, 0}});
  std::vector<cl_float4> b(count);
  for (cl_uint i = 0; i < count; ++i) b[i] = cl_float4{{static_cast<float>(i % 999 + 1), 0, 0, 0}};
  std::vector<cl_float4> sums(count);
  std::vector<cl_uint> first_bad{CL_UINT_MAX};
  const std::vector<cl::Buffer> buffers{{queue, a.begin(), a.end(), true},
                                        {queue, b.begin(), b.end(), true},
                                        {queue, sums.begin(), sums.end(), false},
                                        {queue, first_bad.begin(), first_bad.end(), false}};
  for (cl_uint i = 0; i < buffers.size(); ++i) kernel.setArg(i, buffers[i]);
  kernel.setArg(4, count);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, tuned->global[0],
                             tuned->local != nullptr ? cl::NDRange(tuned->local[0]) : cl::NullRange);
  cl::copy(queue, buffers[2], sums.begin(), sums.end());
  cl::copy(queue, buffers[3], first_bad.begin(), first_bad.end());

  bool right = first_bad[0] == CL_UINT_MAX;
  for (cl_uint i = 0; i < count; ++i) {
    right = right && sums[i].s[0] == b[i].s[0] - 1 && sums[i].s[1] == 0 && sums[i].s[2] == 0 && sums[i].s[3] == 1;
  }
  std::cout << (right ? "right" : "wrong") << " with " << tuned->options << " (match: " << tuned->match_name << ")\n";
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
