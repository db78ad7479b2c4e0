// The one interpreter of plans. Tunings, jobs, checks and applications all launch their kernels through it.
#pragma once

#include "core/schedule.hpp"
#include "opencl/part.hpp"
#include "opencl/session.hpp"

namespace hnstune {

/// By their names in the plan.
using Buffers = std::map<std::string, cl::Memory>;

class Interpreter {
 public:
  /// What stands behind the plan's buffers: the part's arrays, or memory that an application keeps on the device.
  enum class Data { in_arrays, on_device };

  /// Builds the programs, and holds each launch against its kernel's limits. Throws BuildFailure or LaunchRefused.
  Interpreter(Session& session, Part part, Data data = Data::in_arrays);

  [[nodiscard]] const Part& part() const { return part_; }
  [[nodiscard]] const std::vector<Allocation>& memory() const { return schedule_.memory; }
  [[nodiscard]] const std::vector<Command>& commands() const { return schedule_.commands; }
  /// The buffers that have no array on the host.
  [[nodiscard]] std::vector<Allocation> scratch() const;
  /// The most that any launch takes, by the driver's count.
  [[nodiscard]] int64_t local_bytes() const { return local_bytes_; }

  /// Works the steps out again for a smaller piece of the work. Programs and buffers stay as they are.
  void change(const Config& values);
  /// For every scalar argument of that name, in place of the plan's value.
  void set_scalar(const std::string& name, std::vector<std::byte> bytes) { part_.scalars[name] = std::move(bytes); }
  void enqueue(Launcher& launcher, const Buffers& buffers);
  /// One of its launches alone.
  void launch(Launcher& launcher, const Command& command, const Buffers& buffers);

 private:
  cl::Kernel& kernel_for(const Command& command);
  void check_limits(const Command& command);
  [[nodiscard]] std::vector<std::byte> bytes_of(const Operand& scalar) const;
  [[nodiscard]] Extent extent_of(const Command& transfer) const;
  const cl::Memory& memory_of(const Operand& operand, const Buffers& buffers);
  void set_argument(cl::Kernel& kernel, cl_uint position, const Operand& operand, const Buffers& buffers);

  Session* session_;
  Part part_;
  Schedule schedule_;
  std::map<std::pair<size_t, std::string>, cl::Kernel> kernels_;
  std::map<Sampler, cl::Sampler> samplers_;
  /// By name, offset and length: the buffer that it was last taken of, and the sub-buffer.
  std::map<std::tuple<std::string, size_t, size_t>, std::pair<cl::Memory, cl::Memory>> slices_;
  int64_t local_bytes_ = 0;
};

/// Why a launch with this local size would break the kernel's reqd_work_group_size; empty if it would not.
std::string broken_group_requirement(const Session& session, const cl::Kernel& kernel, const Command& launch);

}  // namespace hnstune
