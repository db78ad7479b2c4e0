#include "kernels/weights/walk.hpp"

#include <cstring>

namespace hnstune::weights {
namespace {

std::vector<Row> all_rows(const Fold& fold, const Basis& basis) {
  std::vector<Row> rows = fold.rows;
  rows.insert(rows.end(), basis.outer.begin(), basis.outer.end());
  return rows;
}

}  // namespace

Table::Table(const Basis& basis, const Settings& settings)
    : fold(choose_fold(basis, settings.fold,
                       settings.fewest_words(static_cast<int64_t>(basis.length)) * settings.class_word_bits())),
      words(ceil_div(static_cast<int64_t>(fold.largest_class()), settings.class_word_bits())) {
  const size_t class_bytes = words * settings.class_word_bits() / 8;
  const size_t row_bytes = class_bytes << settings.fold;
  const size_t scalar_bytes = settings.word.lane_bits / 8;
  const std::vector<Row> rows = all_rows(fold, basis);
  bytes = HostArray<uint8_t>((rows.size() - settings.fold + 2) * row_bytes);
  for (size_t x = 0; x < fold.classes.size(); ++x) {
    const std::vector<size_t>& columns = fold.classes[x];
    const uint64_t bias = (x == 0 ? basis.length : 0) - columns.size();
    std::memcpy(&bytes[x * scalar_bytes], &bias, scalar_bytes);
    for (size_t r = settings.fold; r < rows.size(); ++r) {
      uint8_t* packed = &bytes[(r - settings.fold + 1) * row_bytes + x * class_bytes];
      for (size_t i = 0; i < columns.size(); ++i) packed[i / 8] |= static_cast<int>(bit(rows[r], columns[i])) << i % 8;
    }
  }
}

Walk::Walk(const Config& config, const Basis& basis, const Table& table)
    : basis_(basis), table_(table), config_(config) {
  const Settings settings(config);
  item_bits_ = std::min<size_t>(settings.fixed_bits() + settings.step_bits, basis.inner.size());
}

Part Walk::part(const Workload& workload, const HostArray<uint64_t>& zeros, const HostArray<uint64_t>& totals) const {
  const Shape values{{"n", basis_.length},
                     {"k", basis_.dimension()},
                     {"item_bits", item_bits_},
                     {"odd_from", basis_.has_odd_row() ? items() / 2 : items()}};
  Part part{workload.plan(config_, {}),
            as_values(values),
            {{"table", table_.bytes.bytes(), {}}, {"totals", zeros.bytes(), totals.bytes()}}};
  part.plan.programs[0].size_defines["WORDS"] = std::to_string(table_.words);
  return part;
}

Counts Walk::count_on_host(uint64_t item) const {
  const std::vector<Row> rows = all_rows(table_.fold, basis_);
  const std::span<const Row> all(rows);
  return count_coset(all.first(item_bits_), combination(all.subspan(item_bits_), item, basis_.length), basis_.length);
}

}  // namespace hnstune::weights
