#include "opencl/session.hpp"

#include <fmt/ranges.h>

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

Session::Session(const cl::Device& device, DeviceInfo info, Announce announce)
    : device_(device), info_(std::move(info)), announce_(std::move(announce)), context_(device) {}

Session::Session(const cl::CommandQueue& queue, DeviceInfo info)
    : device_(queue.getInfo<CL_QUEUE_DEVICE>()),
      info_(std::move(info)),
      announce_([](Activity, const std::string&) {}),
      context_(queue.getInfo<CL_QUEUE_CONTEXT>()) {}

cl::CommandQueue Session::queue(size_t index) {
  while (queues_.size() <= index) queues_.emplace_back(context_, device_, CL_QUEUE_PROFILING_ENABLE);
  return queues_[index];
}

void Session::blame(std::string culprit) {
  culprit_ = std::move(culprit);
  announce(Activity::prepare);
}

cl::Program Session::program(const Source& source, const std::string& options) {
  const auto [entry, added] = programs_.try_emplace(digest(source.text + source.options) + options, "no program");
  if (added) {
    announce(Activity::build);
    const Stopwatch watch;
    const cl::Program program(context_, source.text);
    try {
      program.build(device_, std::string(trim(options + ' ' + source.options)).c_str());
      entry->second = program;
    } catch (const cl::Error& error) {
      const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
      constexpr size_t longest_log = 16384;
      entry->second = trim(log).empty() ? describe(error) : std::string(trim(log).substr(0, longest_log));
    }
    build_seconds_ += watch.seconds();
    announce(Activity::prepare);
  }
  if (const auto* log = std::get_if<std::string>(&entry->second)) throw BuildFailure(*log);
  return std::get<cl::Program>(entry->second);
}

cl::Kernel Session::kernel(const Source& source, const std::string& options, const std::string& entry) {
  const cl::Program built = program(source, options);
  try {
    return {built, entry.c_str()};
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME)
      throw BuildFailure("error: the program has no usable kernel named " + entry + ": " + describe(error));
    const std::string names = built.getInfo<CL_PROGRAM_KERNEL_NAMES>();
    throw NoSuchKernel(fmt::format("error: the program has no kernel named {}, but only: {}", entry,
                                   fmt::join(split(names, std::string_view(";\0", 2)), ", ")));
  }
}

void Launcher::enqueue(const cl::Kernel& kernel, const std::vector<int64_t>& global, const std::vector<int64_t>& local,
                       const std::vector<int64_t>& offset) {
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, nd_range(offset), nd_range(global), nd_range(local), &after, &event);
  note(std::move(event));
}

void Launcher::note(cl::Event event) {
  last = std::move(event);
  if (first() == nullptr) first = last;
  if (all != nullptr) all->push_back(last);
  after.assign(out_of_order ? 1 : 0, last);
}

void Launcher::wait() {
  queue.finish();
  if (last() == nullptr) return;
  const cl_int status = last.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < 0) throw cl::Error(status, "the kernel");
}

double seconds_between(const cl::Event& first, const cl::Event& last) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  const bool told =
      clGetEventProfilingInfo(first(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr) == CL_SUCCESS &&
      clGetEventProfilingInfo(last(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) == CL_SUCCESS;
  return told && end > start ? static_cast<double>(end - start) * 1e-9 : 0;
}

}  // namespace hnstune
