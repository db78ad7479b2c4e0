// Tunes through the C++ API, and for a Hamming search runs the steps that it looks up:
// tuning_client DATABASE KERNEL_OR_SPEC SIZE MAX_TRIALS CANCEL_AFTER
#define CL_TARGET_OPENCL_VERSION 120
#include <algorithm>
#include <bitset>
#include <cstdio>
#include <hnstune/hnstune.hpp>
#include <map>
#include <vector>

namespace {

using Words = std::vector<cl_uint>;

/// Knows nothing of the kernel. Returns each buffer's contents after the run.
std::map<std::string, Words> run_steps(cl_device_id device, const hnstune_settings& settings) {
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = settings.source;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, settings.programs[0], nullptr, nullptr);
  std::map<std::string, Words> contents;
  std::vector<cl_mem> buffers;
  cl_uint noise = 1;
  for (size_t i = 0; i < settings.memory_count; ++i) {
    const hnstune_buffer& buffer = *settings.memory[i];
    Words& words = contents[buffer.name] = Words(buffer.bytes / 4);
    for (cl_uint& word : words)
      word = buffer.initial != nullptr ? * buffer.initial : noise = noise * 1664525 + 1013904223;
    buffers.push_back(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, buffer.bytes, words.data(), nullptr));
  }
  for (size_t s = 0; s < settings.step_count; ++s) {
    const hnstune_step& step = *settings.steps[s];
    if (step.kind == HNSTUNE_FILL) {
      const size_t filled = step.arguments[0]->buffer;
      clEnqueueFillBuffer(queue, buffers[filled], step.arguments[1]->value, step.arguments[1]->bytes, 0,
                          settings.memory[filled]->bytes, 0, nullptr, nullptr);
      continue;
    }
    cl_kernel kernel = clCreateKernel(program, step.entry, nullptr);
    for (cl_uint i = 0; i < step.argument_count; ++i) {
      const hnstune_argument& argument = *step.arguments[i];
      const bool is_buffer = argument.kind == HNSTUNE_BUFFER;
      clSetKernelArg(kernel, i, is_buffer ? sizeof(void*) : argument.bytes,
                     is_buffer ? &buffers[argument.buffer] : argument.value);
    }
    clEnqueueNDRangeKernel(queue, kernel, step.dimensions, nullptr, step.global, step.local, 0, nullptr, nullptr);
    clReleaseKernel(kernel);
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 0, settings.memory[i]->bytes,
                        contents[settings.memory[i]->name].data(), 0, nullptr, nullptr);
    clReleaseMemObject(buffers[i]);
  }
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return contents;
}

/// Whether the hits hold each query's nearest vector.
bool finds_the_nearest(std::map<std::string, Words> memory) {
  const size_t queries = memory["limits"].size();
  const size_t words = memory["queries"].size() / queries;
  Words found(queries, UINT32_MAX);
  for (size_t hit = 0; hit < memory["found"][0]; ++hit) {
    cl_uint& least = found.at(memory["hits"].at(3 * hit));
    least = std::min(least, memory["hits"][3 * hit + 2]);
  }
  Words nearest(queries, UINT32_MAX);
  for (size_t pair = 0; pair < queries * memory["vectors"].size() / words; ++pair) {
    cl_uint distance = 0;
    for (size_t w = 0; w < words; ++w)
      distance +=
          std::bitset<32>(memory["queries"][pair % queries * words + w] ^ memory["vectors"][pair / queries * words + w])
              .count();
    nearest[pair % queries] = std::min(nearest[pair % queries], distance);
  }
  return found == nearest;
}

}  // namespace

int main(int argc, char** argv) try {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  if (argc != 6 || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 3;
  hnstune::TuneOptions options;
  options.database = argv[1];
  (std::string(argv[2]).find(".json") == std::string::npos ? options.kernel : options.spec) = argv[2];
  options.size = argv[3];
  options.max_trials = std::stol(argv[4]);
  const long cancel_after = std::stol(argv[5]);
  hnstune_progress last{};
  options.progress = [&](const hnstune_progress& progress) {
    last = progress;
    return cancel_after == 0 || progress.trials < cancel_after;
  };
  const bool finished = hnstune::tune(device, options);
  std::printf("%s %ld trials, done %g\n", finished ? "tuned" : "cancelled", static_cast<long>(last.trials), last.done);
  if (options.kernel.empty()) return 0;
  const hnstune::Settings settings = hnstune::Store(options.database).lookup(device, options.kernel, options.size);
  std::printf("%s %s %s\n", settings->match_name, settings->entry,
              finds_the_nearest(run_steps(device, *settings)) ? "right" : "wrong");
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
