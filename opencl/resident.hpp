// Data that stays on the device across candidates, each buffer between two guard zones.
#pragma once

#include <optional>

#include "opencl/part.hpp"

namespace hnstune {

class Resident {
 public:
  explicit Resident(Session& session) : session_(session), queue_(session.queue()) {}

  /// Makes `parts` the work to run. Buffers are kept for arrays that the last parts had too.
  void bind(std::vector<Part> parts);
  /// Gives in-place arrays their sources again.
  void restore();
  /// Restores, poisons the outputs if asked, and runs to the end. Returns the local memory that the last kernel took.
  int64_t run_once(bool poisoned);
  void enqueue(Launcher& launcher, Part::Enqueue Part::*work = &Part::enqueue) const;
  /// Host seconds for the slivers of the parts; zero where they have none.
  [[nodiscard]] double time_sliver() const;
  /// Downloads the results. Says so if a guard zone or a read-only input was written.
  std::optional<std::string> collect();

 private:
  struct Slot {
    Array array;
    cl::Buffer whole, body;
    uint32_t pattern = 0;  ///< in the guard zones
  };

  Slot allocate(const Array& array);
  void poison();

  Session& session_;
  cl::CommandQueue queue_;
  std::vector<Part> parts_;
  std::vector<Slot> slots_;
  uint32_t allocations_ = 0;
};

}  // namespace hnstune
