#include "probe/inspect.hpp"

#include <numeric>

#include "opencl/host_array.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

std::string try_round_trip(Session& session, Transfer transfer, bool in_place) {
  constexpr uint32_t count = 4096;
  const HostArray<uint32_t> in(count);
  const HostArray<uint32_t> out(count);
  try {
    Part part{{.programs = {memory_program(session.info())}, .entry = "complement", .global = {std::to_string(count)}},
              {},
              {{"in", in.bytes(), in_place ? out.bytes() : std::span<std::byte>{}}}};
    if (!in_place) part.arrays.push_back({"out", {}, out.bytes()});
    part.plan.steps = {part.plan.whole_launch({buffer_argument("in"), buffer_argument(part.arrays.back().name)})};
    Pipeline pipeline(session, {part}, transfer);
    for (const uint32_t first : {1U, 70000U}) {  // Twice, since a stale copy on the device shows only the second time.
      std::iota(in.data(), in.data() + count, first);
      pipeline.restore();
      session.announce(Activity::run);
      pipeline.run();
      for (uint32_t i = 0; i < count; ++i) {
        if (out[i] != ~(first + i)) return "wrong data came back";
      }
    }
  } catch (const cl::Error& error) {
    return describe(error);
  } catch (const BuildFailure& failure) {
    return failure.what();
  }
  return "ok";
}

}  // namespace

bool understates_group_limit(Session& session) {
  const cl::Kernel kernel =
      session.kernel({"kernel void mark(global uint* o) { o[get_local_id(0)] = get_local_size(0); }"}, "", "mark");
  const int64_t group = session.info().widest_group();
  if (kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(session.device()) >= static_cast<size_t>(group)) return false;
  std::vector<uint32_t> marks(group);
  try {
    const cl::Buffer buffer(session.context(), CL_MEM_COPY_HOST_PTR, 4 * marks.size(), marks.data());
    session.announce(Activity::run);
    Launcher launcher{session.queue()};
    launcher.launch(kernel, {group}, {group}, buffer);
    launcher.wait();
    launcher.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, 4 * marks.size(), marks.data());
  } catch (const cl::Error&) {
    return false;
  }
  return std::count(marks.begin(), marks.end(), group) == group;
}

Properties inspect_kernel(Session& session, const Workload& workload) {
  const Shape shape = workload.shapes(session.info(), {}).front();
  const Plan plan = workload.plan(workload.default_config(session.info(), shape), shape);
  Properties found;
  try {
    const cl::Kernel kernel = session.kernel(*workload.traits().source, resolve(plan, shape).options, plan.entry);
    const cl::Device& device = session.device();
#define HNSTUNE_ASK(name) found[#name] = static_cast<int64_t>(kernel.getWorkGroupInfo<name>(device))
    HNSTUNE_ASK(CL_KERNEL_WORK_GROUP_SIZE);
    HNSTUNE_ASK(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    HNSTUNE_ASK(CL_KERNEL_LOCAL_MEM_SIZE);
    HNSTUNE_ASK(CL_KERNEL_PRIVATE_MEM_SIZE);
#undef HNSTUNE_ASK
    std::vector<Value> required;
    for (const size_t size : kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)) {
      required.emplace_back(static_cast<int64_t>(size));
    }
    found["CL_KERNEL_COMPILE_WORK_GROUP_SIZE"] = make_list(required);
  } catch (const cl::Error& error) {
    found["error"] = describe(error);
  } catch (const BuildFailure& failure) {
    found["error"] = failure.what();
  }
  return found;
}

std::map<std::string, std::string> try_memory_flags(Session& session) {
  std::map<std::string, std::string> verdicts;
  for (const char* name : transfer_names) verdicts[name] = try_round_trip(session, parse_transfer(name), false);
  verdicts["read_write_in_place"] = try_round_trip(session, Transfer::plain, true);
  return verdicts;
}

}  // namespace hnstune
