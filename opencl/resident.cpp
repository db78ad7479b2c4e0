#include "opencl/resident.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "core/clock.hpp"
#include "opencl/expectation.hpp"

namespace hnstune {
namespace {

/// A multiple of every device's alignment for sub-buffers.
constexpr size_t guard_bytes = 64 << 10;
/// Of a run's time. The rest is the usual gaps between its commands.
constexpr double least_busy_share = 0.97;

/// Zones differ between buffers and hold ordinary floats, so that a copy from one to another shows. Huge ones spoil a
/// result that reads them. Small ones, which are next to a buffer that is `written`, show arithmetic in place.
std::vector<uint32_t> guard_zone(uint32_t serial, bool written) {
  constexpr uint32_t small = 0x3da5a5a5, huge = 0x4da5a5a5;
  std::vector<uint32_t> words(guard_bytes / 4);
  for (size_t i = 0; i < words.size(); ++i) words[i] = (written && (i + 2) % 8 < 4 ? small : huge) + serial % 64;
  return words;
}

bool same_memory(std::span<std::byte> a, std::span<std::byte> b) {
  return a.data() == b.data() && a.size() == b.size();
}

}  // namespace

Resident::Slot Resident::allocate(const Array& array, size_t size, const std::optional<Image<int64_t>>& image) {
  Slot slot{array, size, image, {}, {}, guard_zone(allocations_++, array.is_output() || array.is_in_place())};
  const size_t bytes = image ? size : round_up<size_t>(size, 4) + 2 * guard_bytes;
  slot.body =
      create_memory(session_.context(), {.name = array.name, .bytes = static_cast<int64_t>(bytes), .image = image});
  try {
    if (!image) {
      slot.whole = cl::Buffer(slot.body(), true);
      fill_words(queue_, slot.whole, slot.zone[0]);
      for (const size_t start : {size_t{0}, guard_bytes + size})
        queue_.enqueueWriteBuffer(slot.whole, CL_TRUE, start, guard_bytes, slot.zone.data());
      const cl_buffer_region region{guard_bytes, size};
      slot.body = slot.whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
    }
    if (!array.is_output() && array.is_input()) upload(queue_, slot.body, array.source.data());
  } catch (const cl::Error& error) {  // Many drivers allocate on first use.
    throw NamedError(error, fmt::format("'{}' ({} bytes)", array.name, size));
  }
  return slot;
}

void Resident::bind(std::vector<Part> parts) {
  parts_.clear();
  keeps_to_access_ = std::all_of(parts.begin(), parts.end(), std::mem_fn(&Part::keeps_to_access));
  for (Part& part : parts) parts_.push_back({Interpreter(session_, std::move(part)), {}});

  std::vector<Slot> old = std::exchange(slots_, {});
  for (auto& part : parts_) {
    const auto add = [&](const Array& array, size_t size) {
      std::optional<Image<int64_t>> image;
      for (const Allocation& planned : part.interpreter.memory())
        image = planned.name == array.name ? planned.image : image;
      const auto kept = std::find_if(old.begin(), old.end(), [&](const Slot& slot) {
        return slot.size == size && slot.image == image && slot.array.name == array.name &&
               same_memory(slot.array.source, array.source) && same_memory(slot.array.result, array.result);
      });
      part.buffers[array.name] =
          slots_.emplace_back(kept == old.end() ? allocate(array, size, image) : std::move(*kept)).body;
      slots_.back().array = array;
      if (kept != old.end()) old.erase(kept);
    };
    for (const Array& array : part.interpreter.part().arrays) add(array, array.size());
    for (const Allocation& scratch : part.interpreter.scratch()) add({scratch.name}, scratch.bytes);
  }
}

bool Resident::is_repeatable() const {
  return keeps_to_access_ &&
         std::none_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.array.is_in_place(); });
}

bool Resident::may_read_poison() const {
  return !keeps_to_access_ &&
         std::any_of(slots_.begin(), slots_.end(), [](const Slot& slot) { return slot.array.is_output(); });
}

bool Resident::deserves_copies(const Slot& slot) const {
  // Less crosses a bus in the time of a launch. With both copies of all, a quarter of the memory stays free.
  constexpr size_t least_bytes = 1 << 20, share_of_memory = 4;
  size_t total = 0;
  for (const Slot& any : slots_) total += any.size;
  const DeviceInfo& device = session_.info();
  return !device.is_cpu() && !slot.image && slot.size >= least_bytes &&
         total <= static_cast<size_t>(device.global_bytes) / share_of_memory;
}

const cl::Memory& Resident::on_device(cl::Memory& copy, std::span<const std::byte> bytes) {
  if (copy() != nullptr) return copy;
  const cl::Buffer made(session_.context(), CL_MEM_READ_ONLY, bytes.size());
  upload(queue_, made, bytes.data());
  return copy = made;
}

void Resident::restore(bool for_check) {
  for (Slot& slot : slots_) {
    if (slot.array.is_in_place() && deserves_copies(slot)) {
      enqueue_copy(queue_, on_device(slot.source_copy, slot.array.source), slot.body, {});
    } else if (slot.array.is_in_place()) {
      upload(queue_, slot.body, slot.array.source.data());
    } else if (slot.array.is_output() && (for_check || !keeps_to_access_)) {
      fill_words(queue_, slot.body, poison_);
    }
  }
  queue_.finish();
}

void Resident::enqueue(Launcher& launcher) {
  for (auto& [interpreter, buffers] : parts_) interpreter.enqueue(launcher, buffers);
}

double Resident::run_once(bool for_check) {
  restore(for_check);
  session_.announce(Activity::run);
  Events commands;
  Launcher launcher{.queue = queue_, .all = &commands};
  enqueue(launcher);
  launcher.wait();
  session_.announce(Activity::prepare);
  double busy = 0;
  for (const cl::Event& command : commands) busy += seconds_between(command, command);
  const double whole = launcher.event_seconds();
  return busy >= least_busy_share * whole ? whole : 0;
}

double Resident::time_sample(size_t index, bool by_events) {
  auto& [interpreter, buffers] = parts_.front();
  Interpreter sample = interpreter;
  sample.change(interpreter.part().samples.at(index));
  session_.announce(Activity::run);
  const Stopwatch watch;
  Launcher launcher{queue_};
  sample.enqueue(launcher, buffers);
  launcher.wait();
  return by_events ? launcher.event_seconds() : watch.seconds();
}

std::optional<StrayWrite> Resident::look_at_guards(const Slot& slot) const {
  std::vector<char> seen(guard_bytes);
  for (const bool after : {false, true}) {
    const size_t start = after ? guard_bytes + slot.size : 0;
    queue_.enqueueReadBuffer(slot.whole, CL_TRUE, start, guard_bytes, seen.data());
    const auto intact = [&](size_t from, size_t count) {
      return std::memcmp(&seen[from], &slot.zone[from / 4], count) == 0;
    };
    if (intact(0, guard_bytes)) continue;
    return StrayWrite{fmt::format("wrote {} of '{}'", after ? "past the end" : "before the start", slot.array.name),
                      intact(after ? guard_bytes / 2 : 0, guard_bytes / 2)};
  }
  return std::nullopt;
}

bool Resident::meets(const Slot& slot, const Expectation& wanted, cl::Memory* copy) {
  if (copy != nullptr && deserves_copies(slot) &&
      meets_on_device(session_, slot.body, on_device(*copy, wanted.bytes), wanted))
    return true;
  bool met = false;
  const auto look = [&](std::span<const std::byte> seen) { met = meets_on_host(seen, wanted); };
  if (is_best_mapped(queue_, slot.body)) {
    with_mapping(queue_, slot.body, CL_MAP_READ, look);
  } else {
    if (seen_.size() < slot.size) seen_ = HostArray<std::byte>(slot.size);
    download(queue_, slot.body, seen_.data());
    look(seen_.bytes(0, slot.size));
  }
  return met;
}

std::optional<StrayWrite> Resident::find_stray_write(size_t watched_bytes) {
  if (keeps_to_access_) watched_bytes = usually_watched_bytes;
  for (Slot& slot : slots_) {
    if (auto stray = slot.image ? std::nullopt : look_at_guards(slot)) return stray;
    // A larger input is looked at only once, so a copy would not pay.
    cl::Memory* copy = slot.size <= usually_watched_bytes ? &slot.source_copy : nullptr;
    if (slot.array.is_input() && !slot.is_scratch() && slot.size <= watched_bytes &&
        !meets(slot, {slot.array.source}, copy))
      return StrayWrite{fmt::format("wrote to the read-only '{}'", slot.array.name)};
  }
  return std::nullopt;
}

bool Resident::meets_expectations() {
  const auto pays = [&](const Slot& slot) {
    return slot.array.expectation && (deserves_copies(slot) || is_best_mapped(queue_, slot.body));
  };
  return std::ranges::any_of(slots_, pays) && std::ranges::all_of(slots_, [&](Slot& slot) {
           return !slot.array.expectation || meets(slot, *slot.array.expectation, &slot.expected_copy);
         });
}

void Resident::download_results(bool only_the_rest) {
  for (const Slot& slot : slots_) {
    const Array& array = slot.array;
    if (!array.is_input() && array.is_checked && !(only_the_rest && array.expectation))
      download(queue_, slot.body, array.result.data());
  }
}

}  // namespace hnstune
