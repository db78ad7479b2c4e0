#include "worker/rehearsal.hpp"

#include <set>
#include <thread>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "opencl/host_array.hpp"
#include "opencl/interpreter.hpp"

namespace hnstune {
namespace {

/// PoCL compiles a kernel anew for grids with an axis of this length or more.
constexpr int64_t long_axis = 65535;
/// For a buffer whose size only the data tells. Untouched pages cost nothing.
constexpr int64_t least_room = 64 << 20;

/// The fewest groups that compile as the whole launch does.
Command shrunk(Command launch) {
  for (size_t axis = 0; axis < launch.local.size(); ++axis)
    launch.global[axis] = round_up(launch.global[axis] < long_axis ? 1 : long_axis, launch.local[axis]);
  return launch;
}

/// Compiling takes what it takes, but a run only for as long as a new worker would need to start. The looks are
/// counted, since the clock goes on while this process is paused.
void await_end(const cl::Event& launch) {
  constexpr Seconds between_looks{0.002};
  constexpr int most_looks = 250;
  for (int looks = 0; looks < most_looks;) {
    const cl_int status = launch.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status <= CL_COMPLETE) return;
    looks += status == CL_RUNNING ? 1 : 0;
    std::this_thread::sleep_for(between_looks);
  }
  fail(Status::failed, "A launch without data does not end.");
}

/// With zeros for all data and scalars, on which most kernels have nothing to do.
void launch_each_once(Session& session, Interpreter& interpreter) {
  int64_t room = least_room;
  for (const Allocation& buffer : interpreter.memory()) room = std::max(room, buffer.bytes);
  const HostArray<std::byte> zeros(room);
  const cl::Memory shared = cl::Buffer(session.context(), CL_MEM_USE_HOST_PTR, room, zeros.data());
  Buffers buffers;
  for (const Allocation& buffer : interpreter.memory())
    buffers[buffer.name] = buffer.image ? create_memory(session.context(), buffer) : shared;

  std::set<std::string> launched;
  for (const Command& command : interpreter.commands()) {
    if (command.kind != Step::Kind::launch || !launched.insert(compiled_form(command)).second) continue;
    for (const Operand& operand : command.operands) {
      if (operand.argument.kind == Argument::Kind::scalar)
        interpreter.set_scalar(operand.argument.name, std::vector<std::byte>(operand.bytes));
    }
    Launcher launcher{session.queue()};
    interpreter.launch(launcher, shrunk(command), buffers);
    launcher.queue.flush();
    await_end(launcher.last);
  }
}

}  // namespace

void rehearse(Session& session, const Plan& plan, const Shape& shape) {
  Interpreter interpreter(session, {plan, as_values(shape)}, Interpreter::Data::on_device);
  // CPU runtimes leave much of the work until they know the local size.
  if (session.info().is_cpu()) launch_each_once(session, interpreter);
}

}  // namespace hnstune
