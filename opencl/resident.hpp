// Data that stays on the device across candidates, each buffer between two guard zones. Images have none.
#pragma once

#include <optional>

#include "opencl/host_array.hpp"
#include "opencl/interpreter.hpp"

namespace hnstune {

/// A write to a place that the kernel should have left alone.
struct StrayWrite {
  std::string description;
  bool contained = true;  ///< it seems to have stopped within memory that was set aside for it
};

class Resident {
 public:
  /// Reading larger inputs back for every candidate would cost more than the candidate.
  static constexpr size_t usually_watched_bytes = 16 << 20;

  explicit Resident(Session& session, uint32_t poison = poison_word)
      : session_(session), queue_(session.queue()), poison_(poison) {}

  /// Makes `parts` the work to run. Buffers are kept for arrays that the last parts had too.
  void bind(std::vector<Part> parts);
  /// Whether a run leaves nothing behind that the next one could see.
  [[nodiscard]] bool is_repeatable() const;
  /// Whether it has outputs or scratch that a user's kernel might read before it writes them.
  [[nodiscard]] bool may_read_poison() const;
  void set_poison(uint32_t word) { poison_ = word; }
  /// Undoes what a run has changed and the next could see. `for_check` poisons every output.
  void restore(bool for_check = false);
  void enqueue(Launcher& launcher);
  /// Restores, and runs to the end. Returns the seconds by the driver's events, or zero if it does not tell them or if
  /// the device stood idle between commands, as it does for a late compile.
  double run_once(bool for_check);
  [[nodiscard]] size_t sample_count() const { return parts_.front().interpreter.part().samples.size(); }
  /// The seconds of one of the first part's samples of its work.
  double time_sample(size_t index, bool by_events);
  /// Looks at the guard zones, and at the read-only inputs of up to `watched_bytes`.
  std::optional<StrayWrite> find_stray_write(size_t watched_bytes);
  /// Whether all results that have an expectation meet it. False where a download and the full check cost as little.
  bool meets_expectations();
  /// All that are checked, or only those without an expectation.
  void download_results(bool only_the_rest = false);

 private:
  struct Slot {
    Array array;  ///< only a name for scratch
    size_t size = 0;
    std::optional<Image<int64_t>> image;
    cl::Buffer whole;  ///< with the guard zones
    cl::Memory body;
    std::vector<uint32_t> zone;             ///< what each guard zone holds
    cl::Memory source_copy, expected_copy;  ///< on the device, made on first need

    [[nodiscard]] bool is_scratch() const { return array.size() == 0; }
  };
  struct Bound {
    Interpreter interpreter;
    Buffers buffers;
  };

  Slot allocate(const Array& array, size_t size, const std::optional<Image<int64_t>>& image);
  /// Whether copies on the device would spare its bus, and have room.
  [[nodiscard]] bool deserves_copies(const Slot& slot) const;
  const cl::Memory& on_device(cl::Memory& copy, std::span<const std::byte> bytes);
  /// Where it lies, if that pays. `copy` is for the expected bytes on the device, or null for none.
  bool meets(const Slot& slot, const Expectation& wanted, cl::Memory* copy);
  [[nodiscard]] std::optional<StrayWrite> look_at_guards(const Slot& slot) const;

  Session& session_;
  cl::CommandQueue queue_;
  uint32_t poison_;
  std::vector<Bound> parts_;
  std::vector<Slot> slots_;
  HostArray<std::byte> seen_;
  bool keeps_to_access_ = true;
  uint32_t allocations_ = 0;
};

}  // namespace hnstune
