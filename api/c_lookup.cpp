// The C API's stores and lookups.
#include <mutex>

#include "api/c_errors.hpp"
#include "api/lookup.hpp"
#include "core/error.hpp"
#include "opencl/pipeline.hpp"

struct hnstune_store {  // NOLINT(readability-identifier-naming): a name of the C API
  hnstune::Catalog catalog;
  mutable std::mutex describing;
  /// Each is retained, so that its handle cannot come to mean another device.
  mutable std::map<cl_device_id, std::pair<cl::Device, hnstune::DeviceInfo>> devices;
};

namespace hnstune {
namespace {

/// The public struct, with the memory that its pointers lead to.
class OwnedSettings : public hnstune_settings {
 public:
  OwnedSettings(const Answer& answer, const KernelRef& kernel) : hnstune_settings{} {
    constexpr std::array<cl_mem_flags, transfer_names.size()> flags{0,
                                                                    CL_MEM_COPY_HOST_PTR,
                                                                    CL_MEM_ALLOC_HOST_PTR,
                                                                    CL_MEM_USE_HOST_PTR,
                                                                    CL_MEM_ALLOC_HOST_PTR,
                                                                    CL_MEM_USE_HOST_PTR};
    const Plan& plan = answer.result.plan;
    const Launch launch = resolve(plan, answer.shape);
    match = static_cast<hnstune_match>(answer.match);
    match_name = text(to_string(answer.match));
    source = kernel.workload ? kernel.workload->traits().source->text.c_str() : nullptr;
    entry = text(launch.entry);
    options = text(launch.options);
    dimensions = launch.global.size();
    global = sizes(launch.global);
    local = sizes(launch.local);
    local_bytes = launch.local_bytes;
    buffers = text(plan.buffers);
    buffer_flags = flags.at(static_cast<size_t>(parse_transfer(plan.buffers)));
    in_place = plan.in_place ? 1 : 0;
    weak_check = answer.result.weak_check ? 1 : 0;
    add_schedule(unroll_if_possible(plan, answer.shape));
    checked_size_count = answer.result.checked_sizes.size();
    checked_sizes = array_of(answer.result.checked_sizes, [&](const Shape& shape) { return text(to_string(shape)); });
    for (const auto& [name, value] : plan.config) parameters[name] = to_string(value);
  }

  std::map<std::string, std::string, std::less<>> parameters;

 private:
  template <class T>
  const T* keep(T value) {
    return static_cast<const T*>(kept_.emplace_back(std::make_shared<T>(std::move(value))).get());
  }

  /// Null for none.
  template <class Item, class Convert>
  const std::invoke_result_t<Convert, Item>* array_of(const std::vector<Item>& items, const Convert& convert) {
    std::vector<std::invoke_result_t<Convert, Item>> converted(items.size());
    std::transform(items.begin(), items.end(), converted.begin(), convert);
    return items.empty() ? nullptr : keep(std::move(converted))->data();
  }

  const char* text(std::string value) { return keep(std::move(value))->c_str(); }
  const size_t* sizes(const std::vector<int64_t>& axes) {
    return array_of(axes, [](int64_t size) { return static_cast<size_t>(size); });
  }

  void add_schedule(const Schedule& schedule) {
    const std::vector<Allocation>& all = schedule.memory;
    const auto argument_of = [&](const Operand& operand) {
      const std::string& name = operand.argument.name;
      const size_t buffer =
          std::find_if(all.begin(), all.end(), [&](const Allocation& a) { return a.name == name; }) - all.begin();
      return keep(hnstune_argument{static_cast<hnstune_argument_kind>(operand.argument.kind), text(name), buffer,
                                   operand.bytes, operand.value ? keep(operand.encoded())->data() : nullptr});
    };
    program_count = schedule.options.size();
    programs = array_of(schedule.options, [&](const std::string& each) { return text(each); });
    memory_count = all.size();
    memory = array_of(all, [&](const Allocation& buffer) {
      return keep(hnstune_buffer{text(buffer.name), static_cast<hnstune_access>(buffer.access),
                                 static_cast<size_t>(buffer.bytes),
                                 buffer.initial ? keep(cl_uint{*buffer.initial}) : nullptr});
    });
    step_count = schedule.commands.size();
    steps = array_of(schedule.commands, [&](const Command& command) {
      return keep(hnstune_step{static_cast<hnstune_step_kind>(command.kind), command.program, text(command.entry),
                               static_cast<cl_uint>(command.global.size()), sizes(command.global), sizes(command.local),
                               command.operands.size(), array_of(command.operands, argument_of)});
    });
  }

  std::vector<std::shared_ptr<const void>> kept_;
};

const DeviceInfo& info_of(const hnstune_store& store, cl_device_id device) {
  const std::lock_guard lock(store.describing);
  if (!store.devices.contains(device)) {
    const DeviceInfo info = describe_usable(device).info;
    store.devices[device] = {cl::Device(device, true), info};
  }
  return store.devices[device].second;
}

}  // namespace
}  // namespace hnstune

hnstune_status hnstune_open(const char* path, hnstune_store** store) {
  using namespace hnstune;
  return guarded([&] {
    if (path == nullptr || store == nullptr) refuse("hnstune_open needs a path and a place for the store.");
    *store = nullptr;
    const std::filesystem::path file = path;
    if (!std::filesystem::exists(file))
      fail(Status::no_result, "There is no {}; name a database or a folder of exported files.", path);
    auto opened = std::make_unique<hnstune_store>();
    opened->catalog = read_store(file);
    *store = opened.release();
  });
}

void hnstune_close(hnstune_store* store) { delete store; }

hnstune_status hnstune_lookup(const hnstune_store* store, cl_device_id device, const char* kernel, const char* size,
                              hnstune_scenario scenario, const hnstune_settings** settings) {
  using namespace hnstune;
  return guarded([&] {
    if (settings != nullptr) *settings = nullptr;
    if (store == nullptr || device == nullptr || kernel == nullptr || settings == nullptr)
      refuse("hnstune_lookup was given a null pointer.");
    const KernelRef wanted{std::string(kernel)};
    const auto answer =
        look_up(store->catalog, info_of(*store, device), wanted, parse_shape(size == nullptr ? "" : size),
                scenario == HNSTUNE_ROUNDTRIP ? Scenario::roundtrip : Scenario::resident);
    if (!answer)
      fail(Status::no_result,
           "Nothing stored for the kernel {} is known to be safe for this device, size and scenario; tune it first, at "
           "this size.",
           kernel);
    *settings = new OwnedSettings(*answer, wanted);
  });
}

const char* hnstune_parameter(const hnstune_settings* settings, const char* name) {
  if (settings == nullptr || name == nullptr) return nullptr;
  const auto& parameters = static_cast<const hnstune::OwnedSettings*>(settings)->parameters;
  const auto found = parameters.find(name);
  return found == parameters.end() ? nullptr : found->second.c_str();
}

void hnstune_free(const hnstune_settings* settings) { delete static_cast<const hnstune::OwnedSettings*>(settings); }
