#include "kernels/hns/batch.hpp"

#include <bit>

#include "opencl/word.hpp"

namespace hnstune::hns {

bool is_wide(const Config& config) { return text(config, "width").starts_with("wide"); }

int64_t lanes_of(const Config& config) { return is_wide(config) ? 16 : Word(text(config, "width")).bits() / 128; }

Batch::Batch(Operation operation, size_t count, Wide factor)
    : a(count),
      b(has_second_array(operation) ? count : 0),
      out(operation == Operation::sum ? 0 : count),
      operation_(operation),
      factor_(factor) {}

Batch::Chunk& Batch::chunk(size_t index) {
  if (index < chunks_.size()) return chunks_[index];
  Chunk& added = chunks_.emplace_back();
  added.no_fault[0] = UINT32_MAX;
  Wide rest = factor_;
  for (size_t i = 0; i < 5; ++i) {  // The layout that `scale` in hns.cl describes.
    const Wide higher = floor_divide(rest, 1000);
    added.factor[i] = static_cast<int32_t>(rest - 1000 * higher);
    added.factor[9 - i] = static_cast<int32_t>(higher);
    rest = higher;
  }
  added.factor[10] = std::bit_cast<int32_t>(static_cast<float>(factor_) / factor_unit);
  return added;
}

std::vector<Part> Batch::parts(const Workload& workload, const Config& config) {
  const Plan plan = workload.plan(config, {});
  const size_t wanted = config.contains("chunks") ? number(config, "chunks") : 1;
  const size_t step = round_up<size_t>(ceil_div(a.size(), wanted), 4096 / sizeof(Number));
  std::vector<Part> parts;
  for (size_t first = 0; first < a.size(); first += step) {
    const size_t count = std::min(step, a.size() - first);
    Chunk& small = chunk(parts.size());
    small.first = first;
    small.padded_count = round_up<size_t>(count, lanes_of(config));
    std::vector<Array> arrays{{"first_bad", small.no_fault.bytes(), small.fault.bytes()},
                              {"a", a.bytes(first, count), {}}};
    if (operation_ == Operation::sum) {
      arrays.push_back({"totals", small.zeros.bytes(), small.totals.bytes()});
    } else if (plan.in_place) {
      arrays[1].result = out.bytes(first, count);
    } else {
      arrays.push_back({"out", {}, out.bytes(first, count)});
    }
    if (has_second_array(operation_)) arrays.push_back({"b", b.bytes(first, count), {}});
    if (operation_ == Operation::scale) arrays.push_back({"factor", small.factor.bytes(), {}});
    parts.push_back({plan, {{"n", static_cast<int64_t>(count)}}, arrays});
  }
  used_ = parts.size();
  return parts;
}

std::optional<size_t> Batch::first_bad() const {
  for (size_t i = 0; i < used_; ++i) {
    if (chunks_[i].fault[0] != UINT32_MAX) return chunks_[i].first + chunks_[i].fault[0];
  }
  return std::nullopt;
}

Wide Batch::total() const {
  Wide sum = 0;
  for (size_t i = 0; i < used_; ++i) {
    const auto& totals = chunks_[i].totals;
    const Wide top = (Wide{totals[4]} << 12) + totals[3] - Wide{top_limit} * chunks_[i].padded_count;
    sum += ((top * 1000 + totals[2]) * 1000 + totals[1]) * 1000 + totals[0];
  }
  return sum;
}

}  // namespace hnstune::hns
