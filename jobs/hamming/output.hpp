// The results of a search as text, JSON, .npy or .npz.
#pragma once

#include <array>
#include <deque>
#include <optional>

#include "formats/lines.hpp"
#include "formats/npy.hpp"
#include "jobs/hamming/files.hpp"

namespace hnstune::hamming {

/// Rows come out in the order in which they are given. Nothing is complete before `finish`.
class Output {
 public:
  Output(int fd, const Job& job, std::shared_ptr<const Ids> query_ids, std::shared_ptr<const Ids> set_ids);

  /// Only the one of the job's metric.
  void distance(uint64_t query, uint64_t index, uint32_t value);
  void similarity(uint64_t query, uint64_t index, double value);
  void finish();

 private:
  /// Query, index, and the bits of the value.
  using Record = std::array<uint64_t, 3>;

  void write_line(uint64_t query, uint64_t index, std::string_view value);
  void write_arrays();
  /// As .npy files.
  [[nodiscard]] std::string number_array(size_t field) const;
  [[nodiscard]] std::string id_array(const Ids& ids, size_t field) const;

  int fd_;
  Format format_;
  Metric metric_;
  std::shared_ptr<const Ids> query_ids_, set_ids_;  ///< null without ids
  RowWriter lines_;
  std::optional<NpyWriter> npy_;
  std::deque<Record> held_;  ///< for .npz, which has one column after the other
};

}  // namespace hnstune::hamming
