#include "opencl/interpreter.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "core/error.hpp"

namespace hnstune {

static void check_group_limit(const cl::Kernel& kernel, const cl::Device& device, const Command& launch) {
  const auto group = std::accumulate(launch.local.begin(), launch.local.end(), size_t{1}, std::multiplies<>());
  if (const size_t largest = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device); group > largest) {
    throw OverGroupLimit(fmt::format("a work-group of {} is more than {}'s CL_KERNEL_WORK_GROUP_SIZE of {}", group,
                                     launch.entry, largest));
  }
}

std::string broken_group_requirement(const Session& session, const cl::Kernel& kernel, const Command& launch) {
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(session.device());
  std::vector<size_t> given(launch.local.begin(), launch.local.end());
  given.resize(required.size(), 1);
  if (required[0] == 0 || (!launch.local.empty() && std::equal(given.begin(), given.end(), required.begin())))
    return {};
  return fmt::format("{} has reqd_work_group_size({}), but its local size is {}", launch.entry,
                     fmt::join(required, ", "),
                     launch.local.empty() ? "left to the driver" : fmt::format("({})", fmt::join(given, ", ")));
}

Interpreter::Interpreter(Session& session, Part part, Data data)
    : session_(&session), part_(std::move(part)), schedule_(unroll(part_.plan, part_.values)) {
  // An application allocates what the plan says, so the plan must not ask for more than was checked.
  for (const Allocation& buffer : schedule_.memory) {
    const auto fits = [&](const Array& a) {
      return a.name == buffer.name && a.size() >= static_cast<size_t>(buffer.bytes);
    };
    if (data == Data::in_arrays && buffer.access != Access::scratch &&
        std::none_of(part_.arrays.begin(), part_.arrays.end(), fits))
      fail(Status::failed, "The plan's buffer '{}' has no array of {} bytes.", buffer.name, buffer.bytes);
  }
  for (const Command& command : schedule_.commands) {
    if (command.kind == Step::Kind::launch) check_limits(command);
  }
}

std::vector<Allocation> Interpreter::scratch() const {
  std::vector<Allocation> found = schedule_.memory;
  std::erase_if(found, [](const Allocation& buffer) { return buffer.access != Access::scratch; });
  return found;
}

cl::Kernel& Interpreter::kernel_for(const Command& command) {
  cl::Kernel& kernel = kernels_[{command.program, command.entry}];
  if (kernel() == nullptr) {
    kernel = session_->kernel(*part_.plan.programs.at(command.program).source, schedule_.options.at(command.program),
                              command.entry);
  }
  return kernel;
}

// Past these limits some runtimes abort, and others run regardless.
void Interpreter::check_limits(const Command& command) {
  cl::Kernel& kernel = kernel_for(command);
  const cl::Device& device = session_->device();
  if (const std::string broken = broken_group_requirement(*session_, kernel, command); !broken.empty())
    throw LaunchRefused(broken);

  if (session_->group_limit_binds) check_group_limit(kernel, device, command);

  for (cl_uint i = 0; i < command.operands.size(); ++i) {
    const Operand& operand = command.operands[i];
    if (operand.argument.kind == Argument::Kind::local) set_argument(kernel, i, operand, {});
  }
  const auto taken = static_cast<int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
  local_bytes_ = std::max(local_bytes_, taken);
  if (taken > session_->info().local_bytes) {
    throw LaunchRefused(fmt::format("{} takes {} bytes of local memory, and the device has {}", command.entry, taken,
                                    session_->info().local_bytes));
  }
}

void Interpreter::change(const Config& values) {
  schedule_.commands = unroll(part_.plan, with(part_.values, values)).commands;
}

std::vector<std::byte> Interpreter::bytes_of(const Operand& scalar) const {
  const std::string& name = scalar.argument.name;
  return scalar.value && !part_.scalars.contains(name) ? scalar.encoded() : part_.scalars.at(name);
}

// An application's buffer may be longer than the plan's, and the rest of it is not ours.
Extent Interpreter::extent_of(const Command& transfer) const {
  if (transfer.extent.bytes > 0) return transfer.extent;
  for (const Allocation& buffer : schedule_.memory) {
    if (buffer.name == transfer.operands.at(0).argument.name) return {buffer.bytes};
  }
  return {};
}

const cl::Memory& Interpreter::memory_of(const Operand& operand, const Buffers& buffers) {
  const cl::Memory& whole = buffers.at(operand.argument.name);
  if (!operand.argument.slice) return whole;
  auto& kept = slices_[{operand.argument.name, operand.offset, operand.bytes}];
  if (kept.first() != whole()) kept = {whole, create_slice(whole, operand)};
  return kept.second;
}

void Interpreter::set_argument(cl::Kernel& kernel, cl_uint position, const Operand& operand, const Buffers& buffers) {
  const Argument& argument = operand.argument;
  try {
    switch (argument.kind) {
      case Argument::Kind::buffer: kernel.setArg(position, sizeof(cl_mem), &memory_of(operand, buffers)()); break;
      case Argument::Kind::scalar: kernel.setArg(position, operand.bytes, bytes_of(operand).data()); break;
      case Argument::Kind::local: kernel.setArg(position, cl::Local(operand.bytes)); break;
      case Argument::Kind::sampler:
        cl::Sampler& sampler = samplers_[argument.sampler];
        if (sampler() == nullptr) sampler = create_sampler(session_->context(), argument.sampler);
        kernel.setArg(position, sizeof(cl_sampler), &sampler());
    }
  } catch (const cl::Error& error) {
    throw NamedError(error, fmt::format("'{}' (argument {} of {})", argument.name, position,
                                        kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()));
  }
}

void Interpreter::launch(Launcher& launcher, const Command& command, const Buffers& buffers) {
  cl::Kernel& kernel = kernel_for(command);
  for (cl_uint i = 0; i < command.operands.size(); ++i) set_argument(kernel, i, command.operands[i], buffers);
  try {
    launcher.enqueue(kernel, command.global, command.local, command.offset);
  } catch (const cl::Error& error) {
    check_group_limit(kernel, session_->device(), command);  // It tells more than the driver's code.
    throw NamedError(error, command.entry);
  }
}

void Interpreter::enqueue(Launcher& launcher, const Buffers& buffers) {
  for (const Command& command : schedule_.commands) {
    if (command.kind == Step::Kind::launch) {
      launch(launcher, command, buffers);
      continue;
    }
    const std::string& name = command.operands.at(0).argument.name;
    const Operand& second = command.operands.at(1);
    const Extent extent = extent_of(command);
    try {
      launcher.note(command.kind == Step::Kind::fill
                        ? enqueue_fill(launcher.queue, buffers.at(name), bytes_of(second), extent, launcher.after)
                        : enqueue_copy(launcher.queue, buffers.at(name), buffers.at(second.argument.name), extent,
                                       launcher.after));
    } catch (const cl::Error& error) {
      throw NamedError(error, "'" + name + "'");
    }
  }
}

}  // namespace hnstune
