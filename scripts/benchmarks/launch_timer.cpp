// Launches a tiny kernel with a new scalar each time, on the first device of a type, and prints as JSON the
// microseconds a launch and the resident kilobytes along the way: launch_timer gpu|cpu LAUNCHES LAUNCHES_BETWEEN_WAITS
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

static long resident_kilobytes() {
  std::ifstream status("/proc/self/status");
  long kilobytes = 0;
  for (std::string word; status >> word && word != "VmRSS:";) continue;
  status >> kilobytes;
  return kilobytes;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const cl_uint launches = std::stoul(argv[2]);
  const cl_uint between_waits = std::stoul(argv[3]);
  std::array<cl_platform_id, 8> platforms{};
  cl_uint count = 0;
  cl_device_id device = nullptr;
  clGetPlatformIDs(platforms.size(), platforms.data(), &count);
  for (cl_uint i = 0; i < count && device == nullptr; ++i)
    clGetDeviceIDs(platforms.at(i), std::string(argv[1]) == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device,
                   nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = "kernel void tick(global uint* total, uint turn) { *total += turn; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "tick", nullptr);
  cl_uint total = 0;
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, nullptr);

  constexpr cl_uint stretches = 20;
  std::vector<double> microseconds;
  std::string kilobytes;
  cl_uint turn = 0;
  cl_uint expected = 0;
  for (cl_uint stretch = 1; stretch <= stretches; ++stretch) {
    const auto start = std::chrono::steady_clock::now();
    while (turn < launches / stretches * stretch) {
      const size_t one = 1;
      expected += ++turn;
      clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
      clSetKernelArg(kernel, 1, sizeof turn, &turn);
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
      if (turn % between_waits == 0) clFinish(queue);
    }
    clFinish(queue);
    microseconds.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() *
                           stretches / launches);
    kilobytes += (stretch > 1 ? ", " : "") + std::to_string(resident_kilobytes());
  }
  clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof total, &total, 0, nullptr, nullptr);
  std::sort(microseconds.begin(), microseconds.end());
  std::printf("{\"microseconds\": %.3f, \"kilobytes\": [%s]}\n", microseconds[stretches / 2], kilobytes.c_str());
  return total == expected ? 0 : 1;
}
