// Asks twice for each size from 1 to COUNT, and prints how many answers were remembered:
// repeat_client STORE KERNEL COUNT
#define CL_TARGET_OPENCL_VERSION 120
#include <hnstune/hnstune.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (argc != 4 || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 3;
  const hnstune::Store store(argv[1]);
  std::vector<hnstune::Settings> held(std::stoul(argv[3]));
  for (size_t n = 1; n <= held.size(); ++n) held[n - 1] = store.lookup(device, argv[2], std::to_string(n));
  size_t remembered = 0;
  for (size_t n = 1; n <= held.size(); ++n) {
    const hnstune::Settings again = store.lookup(device, argv[2], std::to_string(n));
    if (again->global[0] != n || held[n - 1]->global[0] != n) return 1;
    remembered += again == held[n - 1] ? 1 : 0;
  }
  std::cout << remembered << '\n';
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 2;
}
