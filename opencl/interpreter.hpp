// The one interpreter of plans. Tunings, jobs and checks all launch their kernels through it.
#pragma once

#include "core/schedule.hpp"
#include "opencl/part.hpp"
#include "opencl/session.hpp"

namespace hnstune {

/// By their names in the plan.
using Buffers = std::map<std::string, cl::Memory>;

class Interpreter {
 public:
  /// Builds the programs, and holds each launch against its kernel's limits. Throws BuildFailure or LaunchRefused.
  Interpreter(Session& session, Part part);

  [[nodiscard]] const Part& part() const { return part_; }
  [[nodiscard]] const std::vector<Allocation>& memory() const { return schedule_.memory; }
  /// The buffers that have no array on the host.
  [[nodiscard]] std::vector<Allocation> scratch() const;
  /// The most that any launch takes, by the driver's count.
  [[nodiscard]] int64_t local_bytes() const { return local_bytes_; }

  /// Works the steps out again for a smaller piece of the work. Programs and buffers stay as they are.
  void change(const Config& values);
  void enqueue(Launcher& launcher, const Buffers& buffers);

 private:
  cl::Kernel& kernel_for(const Command& command);
  void check_limits(const Command& command);
  [[nodiscard]] std::vector<std::byte> bytes_of(const Operand& scalar) const;
  void set_argument(cl::Kernel& kernel, cl_uint position, const Operand& operand, const Buffers& buffers);
  void launch(Launcher& launcher, const Command& command, const Buffers& buffers);

  Session* session_;
  Part part_;
  Schedule schedule_;
  std::map<std::pair<size_t, std::string>, cl::Kernel> kernels_;
  std::map<Sampler, cl::Sampler> samplers_;
  int64_t local_bytes_ = 0;
};

/// Why a launch with this local size would break the kernel's reqd_work_group_size; empty if it would not.
std::string broken_group_requirement(const Session& session, const cl::Kernel& kernel, const Command& launch);

}  // namespace hnstune
