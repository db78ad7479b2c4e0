// The C API's stores and lookups.
#include <deque>
#include <mutex>

#include "api/c_errors.hpp"
#include "api/c_settings.hpp"
#include "api/lookup.hpp"
#include "api/workspace.hpp"
#include "core/error.hpp"
#include "opencl/errors.hpp"

namespace hnstune {
namespace {

/// The latest answers for one kernel, device and scenario, by the text of their sizes. Null is "nothing is safe".
/// The table is open-addressed, since each node of a std::unordered_map would be a miss in the processor's cache.
class RecentAnswers {
 public:
  [[nodiscard]] const SharedSettings* find(std::string_view size) const {
    const Position position = table_.empty() ? 0 : table_[slot_for(size)];
    return position == 0 ? nullptr : &answers_[position - 1].second;
  }

  /// Starts afresh when it is full, of answers or of their steps.
  void add(std::string_view size, const SharedSettings& settings, size_t most_steps) {
    const size_t steps = settings ? settings->step_count : 0;
    if (table_.empty() || answers_.size() == most_answers || steps_ + steps > most_steps) {
      answers_.clear();
      table_.assign(slots, 0);
      steps_ = 0;
    }
    answers_.emplace_back(size, settings);
    table_[slot_for(size)] = answers_.size();
    steps_ += steps;
  }

 private:
  using Position = uint16_t;  ///< in `answers_`, from 1; zero in a free slot
  /// An answer takes about a kilobyte, without its steps.
  static constexpr size_t most_answers = 1 << 14, slots = 4 * most_answers;

  /// That of the size, or else a free one.
  [[nodiscard]] size_t slot_for(std::string_view size) const {
    size_t slot = std::hash<std::string_view>()(size) % slots;
    while (table_[slot] != 0 && answers_[table_[slot] - 1].first != size) slot = (slot + 1) % slots;
    return slot;
  }

  std::deque<std::pair<std::string, SharedSettings>> answers_;
  std::vector<Position> table_;
  size_t steps_ = 0;
};

/// A catalog, with what its lookups have found out so far.
class OpenStore {
 public:
  explicit OpenStore(Catalog catalog) : catalog_(std::move(catalog)) {}

  /// Null where nothing is safe.
  SharedSettings look_up(cl_device_id device, std::string_view name, std::string_view size, Scenario scenario) {
    std::unique_lock lock(remembering_);
    Kernel* kernel = kernel_on(described(device), name);
    if (kernel == nullptr) return nullptr;
    RecentAnswers& recent = kernel->recent.at(static_cast<size_t>(scenario));
    if (const SharedSettings* known = recent.find(size)) return *known;

    lock.unlock();
    auto choice = kernel->lookup->choose(parse_shape(std::string(size)), scenario);
    SharedSettings settings = choice ? new OwnedSettings(std::move(*choice), kernel->lookup->workload()) : nullptr;
    lock.lock();
    recent.add(size, settings, std::max(usual_steps, steps_per_winner * catalog_.winner_count()));
    return settings;
  }

 private:
  /// The steps to remember, at about half a kilobyte each. A store of many sizes has room for a pipeline at each.
  static constexpr size_t usual_steps = 1 << 15, steps_per_winner = 32;

  struct Kernel {
    std::unique_ptr<Lookup> lookup;
    std::array<RecentAnswers, 2> recent;  ///< by scenario
  };
  struct Device {
    cl::Device retained;  ///< so that its handle cannot come to mean another device
    DeviceInfo info;
    std::map<std::string, Kernel, std::less<>> kernels;
  };

  Device& described(cl_device_id device) {
    if (const auto known = devices_.find(device); known != devices_.end()) return known->second;
    DeviceInfo info = describe_usable(device).info;
    if (const auto known = catalog_.devices().find(info.model()); known != catalog_.devices().end())
      info.adopt_units(known->second);
    return devices_.emplace(device, Device{cl::Device(device, true), std::move(info)}).first->second;
  }

  /// Null if nothing is stored under that name.
  Kernel* kernel_on(Device& device, std::string_view name) {
    if (const auto known = device.kernels.find(name); known != device.kernels.end()) return &known->second;
    auto lookup = Lookup::of(catalog_, device.info, KernelRef(std::string(name)));
    return lookup ? &device.kernels.emplace(name, Kernel{std::move(lookup)}).first->second : nullptr;
  }

  Catalog catalog_;
  std::mutex remembering_;
  std::map<cl_device_id, Device> devices_;
};

}  // namespace
}  // namespace hnstune

hnstune_status hnstune_open(const char* path, hnstune_store** store) {
  using namespace hnstune;
  return guarded([&] {
    if (store == nullptr) refuse("hnstune_open needs a place for the store.");
    *store = nullptr;
    const std::filesystem::path file = path != nullptr ? path : Workspace{}.db_path();
    if (!std::filesystem::exists(file))
      fail(Status::no_result, "There is no {}; name a database or a folder of exported files.", file.string());
    *store = reinterpret_cast<hnstune_store*>(new OpenStore(read_store(file)));
  });
}

void hnstune_close(hnstune_store* store) { delete reinterpret_cast<hnstune::OpenStore*>(store); }

hnstune_status hnstune_lookup(const hnstune_store* store, cl_device_id device, const char* kernel, const char* size,
                              hnstune_scenario scenario, const hnstune_settings** settings) {
  using namespace hnstune;
  return guarded([&] {
    if (settings != nullptr) *settings = nullptr;
    if (store == nullptr || device == nullptr || kernel == nullptr || settings == nullptr)
      refuse("hnstune_lookup was given a null pointer.");
    SharedSettings found = reinterpret_cast<OpenStore*>(const_cast<hnstune_store*>(store))
                               ->look_up(device, kernel, size == nullptr ? "" : size,
                                         scenario == HNSTUNE_ROUNDTRIP ? Scenario::roundtrip : Scenario::resident);
    if (!found)
      fail(Status::no_result,
           "Nothing stored for the kernel {} is known to be safe for this device, size and scenario; tune it first, at "
           "this size.",
           kernel);
    *settings = found.detach();
  });
}
