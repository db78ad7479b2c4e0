// What the example programs share: a queue on the first GPU or else the first device, their command line, and random
// data.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <cmath>
#include <fstream>
#include <hnstune/hnstune.hpp>
#include <iostream>
#include <random>
#include <vector>

inline cl::Device first_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    cl_device_id gpu = nullptr;
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr) == CL_SUCCESS) return cl::Device(gpu);
  }
  return cl::Device::getDefault();
}

struct Example {
  hnstune::Store store;
  std::string source;  // the text of the kernel file
  cl::Device device = first_device();
  cl::Context context{device};
  cl::CommandQueue queue{context};

  template <class T>
  cl::Buffer upload(std::vector<T>& data) const {
    return {queue, data.begin(), data.end(), false};
  }
};

template <class T>
std::vector<T> random_numbers(size_t count, double low, double high) {
  static std::mt19937 engine(std::random_device{}());
  std::vector<T> numbers(count);
  for (T& number : numbers) number = static_cast<T>(std::uniform_real_distribution<>(low, high)(engine));
  return numbers;
}

// The whole of `main` for PROGRAM STORE KERNEL.cl. `is_right` runs the kernel, and compares it with the host.
inline int run_example(int argc, char** argv, bool (*is_right)(const Example&)) try {
  std::ifstream file(argc == 3 ? argv[2] : "");
  if (!file) throw std::runtime_error("Give a database or an export, and then the kernel's .cl file.");
  const bool right = is_right({hnstune::Store(argv[1]), {std::istreambuf_iterator<char>(file), {}}});
  std::cout << (right ? "right" : "wrong") << '\n';
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
