#include "opencl/resident.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/clock.hpp"

namespace hnstune {
namespace {

/// A multiple of every device's alignment for sub-buffers.
constexpr size_t guard_bytes = 64 << 10;
/// Reading larger inputs back for every candidate would cost more than the candidate.
constexpr size_t largest_watched_input = 16 << 20;

bool same_memory(std::span<std::byte> a, std::span<std::byte> b) {
  return a.data() == b.data() && a.size() == b.size();
}

}  // namespace

Resident::Slot Resident::allocate(const Array& array) {
  // Patterns differ between buffers and are ordinary small floats, so that neither a copy from one guard zone to
  // another nor arithmetic in place leaves a zone as it was.
  Slot slot{array, {}, {}, 0x3da5a500 + (allocations_++ & 0xff)};
  const size_t size = round_up<size_t>(array.size(), 4) + 2 * guard_bytes;
  slot.whole = cl::Buffer(session_.context(), CL_MEM_READ_WRITE, size);
  queue_.enqueueFillBuffer(slot.whole, slot.pattern, 0, size);
  if (array.is_input()) queue_.enqueueWriteBuffer(slot.whole, CL_TRUE, guard_bytes, array.size(), array.source.data());
  const cl_buffer_region region{guard_bytes, array.size()};
  slot.body = slot.whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  return slot;
}

void Resident::bind(std::vector<Part> parts) {
  const std::vector<Slot> old = std::exchange(slots_, {});
  parts_ = std::move(parts);
  for (const Part& part : parts_) {
    for (const Array& array : part.arrays) {
      const auto kept = std::find_if(old.begin(), old.end(), [&](const Slot& slot) {
        return same_memory(slot.array.source, array.source) && same_memory(slot.array.result, array.result);
      });
      slots_.push_back(kept == old.end() ? allocate(array) : *kept);
    }
  }
  queue_.finish();
}

void Resident::restore() {
  for (const Slot& slot : slots_) {
    if (slot.array.is_input() || slot.array.is_output()) continue;
    queue_.enqueueWriteBuffer(slot.body, CL_TRUE, 0, slot.array.size(), slot.array.source.data());
  }
  queue_.finish();
}

void Resident::poison() {
  for (const Slot& slot : slots_) {
    if (!slot.array.is_output()) continue;
    const size_t tail = slot.array.size() % 4;
    const size_t words = slot.array.size() - tail;
    if (words > 0) queue_.enqueueFillBuffer(slot.body, poison_word, 0, words);
    if (tail > 0) queue_.enqueueWriteBuffer(slot.body, CL_TRUE, words, tail, &poison_word);
  }
  queue_.finish();
}

int64_t Resident::run_once(bool poisoned) {
  restore();
  if (poisoned) poison();
  session_.announce(Phase::run);
  Launcher launcher{queue_};
  enqueue(launcher);
  launcher.wait();
  session_.announce(Phase::prepare);
  return launcher.local_bytes();
}

double Resident::time_sliver() const {
  if (!parts_.front().sliver) return 0;
  session_.announce(Phase::run);
  const Stopwatch watch;
  Launcher launcher{queue_};
  enqueue(launcher, &Part::sliver);
  launcher.wait();
  return watch.seconds();
}

void Resident::enqueue(Launcher& launcher, Part::Enqueue Part::*work) const {
  auto slot = slots_.begin();
  for (const Part& part : parts_) {
    std::vector<cl::Buffer> buffers;
    while (buffers.size() < part.arrays.size()) buffers.push_back((slot++)->body);
    (part.*work)(launcher, buffers);
  }
}

std::optional<std::string> Resident::collect() {
  std::vector<std::byte> seen;
  for (const Slot& slot : slots_) {
    const Array& array = slot.array;
    seen.resize(guard_bytes);
    for (const size_t start : {size_t{0}, guard_bytes + array.size()}) {
      queue_.enqueueReadBuffer(slot.whole, CL_TRUE, start, guard_bytes, seen.data());
      for (size_t i = 0; i < guard_bytes; ++i) {
        if (seen[i] != static_cast<std::byte>(slot.pattern >> (start + i) % 4 * 8)) {
          return fmt::format("wrote {} of '{}'", start == 0 ? "before the start" : "past the end", array.name);
        }
      }
    }
    if (!array.is_input()) {
      queue_.enqueueReadBuffer(slot.body, CL_TRUE, 0, array.size(), array.result.data());
    } else if (array.size() <= largest_watched_input) {
      seen.resize(array.size());
      queue_.enqueueReadBuffer(slot.body, CL_TRUE, 0, array.size(), seen.data());
      if (std::memcmp(seen.data(), array.source.data(), array.size()) != 0) {
        return fmt::format("wrote to the read-only '{}'", array.name);
      }
    }
  }
  return std::nullopt;
}

}  // namespace hnstune
