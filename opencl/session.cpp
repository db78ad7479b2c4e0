#include "opencl/session.hpp"

#include "core/clock.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

cl::NDRange nd_range(const std::vector<int64_t>& sizes) {
  const std::vector<size_t> axes(sizes.begin(), sizes.end());
  switch (axes.size()) {
    case 0: return {};
    case 1: return {axes[0]};
    case 2: return {axes[0], axes[1]};
    default: return {axes[0], axes[1], axes[2]};
  }
}

}  // namespace

Session::Session(const cl::Device& device, DeviceInfo info, std::function<void(Phase)> announce)
    : device_(device), info_(std::move(info)), announce_(std::move(announce)), context_(device) {}

cl::CommandQueue Session::queue(size_t index) {
  while (queues_.size() <= index) queues_.emplace_back(context_, device_, CL_QUEUE_PROFILING_ENABLE);
  return queues_[index];
}

cl::Kernel Session::kernel(const std::string& source, const std::string& options, const std::string& entry) {
  const std::string key = digest(source) + options;
  if (!programs_.contains(key)) {
    announce(Phase::build);
    const Stopwatch watch;
    const cl::Program program(context_, source);
    try {
      program.build(device_, options.c_str());
    } catch (const cl::Error& error) {
      const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
      constexpr size_t longest_log = 16384;
      throw BuildFailure(trim(log).empty() ? describe(error) : std::string(trim(log).substr(0, longest_log)));
    }
    build_seconds_ += watch.seconds();
    programs_[key] = program;
    announce(Phase::prepare);
  }
  try {
    return {programs_[key], entry.c_str()};
  } catch (const cl::Error& error) {
    throw BuildFailure("the program has no usable kernel named " + entry + ": " + describe(error));
  }
}

void Launcher::enqueue(const cl::Kernel& kernel, const std::vector<int64_t>& global,
                       const std::vector<int64_t>& local) {
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, nd_range(global), nd_range(local), nullptr, &last);
  if (first() == nullptr) first = last;
  last_kernel = kernel;
}

int64_t Launcher::local_bytes() const {
  return static_cast<int64_t>(last_kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(queue.getInfo<CL_QUEUE_DEVICE>()));
}

void Launcher::wait() {
  queue.finish();
  if (last() == nullptr) return;
  const cl_int status = last.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < 0) throw cl::Error(status, "the kernel");
}

}  // namespace hnstune
