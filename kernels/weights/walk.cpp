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

Walk::Walk(Session& session, const Workload& workload, const Config& config, const Basis& basis, const Table& table)
    : basis_(basis),
      table_(table),
      settings_(config),
      item_bits_(std::min<size_t>(settings_.fixed_bits() + settings_.step_bits, basis.inner.size())) {
  Plan plan = workload.plan(config);
  plan.size_defines["WORDS"] = std::to_string(table.words);
  const Launch launch = resolve(plan, {{"n", basis.length}, {"k", basis.dimension()}});
  kernel_ = session.kernel(workload.traits().source, launch.options, plan.entry);
}

void Walk::enqueue(Launcher& launcher, const std::vector<cl::Buffer>& buffers, uint64_t first, uint64_t count) const {
  const auto step_bits = static_cast<cl_uint>(item_bits_ - settings_.fixed_bits());
  const auto seed_rows = static_cast<cl_uint>(basis_.dimension() - item_bits_ + settings_.lane_bits);
  const uint64_t first_odd = basis_.has_odd_row() ? items() / 2 : items();
  for (const uint64_t end = first + count; first < end; first += count) {
    const cl_uint parity = first >= first_odd ? 1 : 0;
    count = std::min((parity == 1 ? end : std::min(end, first_odd)) - first, uint64_t{1} << 30);
    launcher.launch(kernel_, {round_up(static_cast<int64_t>(count), settings_.group)}, {settings_.group}, buffers[0],
                    buffers[1], step_bits, seed_rows, static_cast<cl_uint>(first), static_cast<cl_uint>(first >> 32),
                    static_cast<cl_uint>(count), parity);
  }
}

Counts Walk::count_on_host(uint64_t item) const {
  const std::vector<Row> rows = all_rows(table_.fold, basis_);
  const std::span<const Row> all(rows);
  return count_coset(all.first(item_bits_), combination(all.subspan(item_bits_), item, basis_.length), basis_.length);
}

}  // namespace hnstune::weights
