// A code too large for the host to enumerate whose distribution is known all the same: a disguised direct sum.
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "kernels/weights/walk.hpp"
#include "kernels/weights/workload.hpp"
#include "opencl/session.hpp"

namespace hnstune::weights {
namespace {

class WeightsProblem : public Problem {
 public:
  WeightsProblem(Session& session, const Workload& workload, size_t length, size_t dimension, uint64_t seed)
      : session_(session), workload_(workload), zeros_(length + 1), totals_(length + 1), expected_(length + 1) {
    Random random(seed);
    std::vector<size_t> columns(length);
    std::iota(columns.begin(), columns.end(), 0);
    random.shuffle(columns);
    // Each half is a random systematic code on its own share of the shuffled columns.
    const size_t border = length * (dimension / 2) / dimension;
    BitMatrix code{length, {}};
    const auto half = [&](size_t rows, size_t begin, size_t end) {
      for (size_t r = 0; r < rows; ++r) {
        Row& row = code.rows.emplace_back(zero_row(length));
        flip(row, columns[begin + r]);
        for (size_t c = begin + rows; c < end; ++c) {
          if (random.below(2) == 1) flip(row, columns[c]);
        }
      }
      return count_coset(std::span(code.rows).last(rows), zero_row(length), length);
    };
    const Counts left = half(dimension / 2, 0, border);
    const Counts right = half(dimension - dimension / 2, border, length);
    for (size_t i = 0; i <= border; ++i) {
      for (size_t j = 0; left[i] != 0 && j <= length - border; ++j) expected_[i + j] += left[i] * right[j];
    }
    basis_ = arrange(code);
    rows_ = code.rows;
  }

  std::vector<Part> prepare(const Config& asked) override {
    const Config config = fit(asked, session_.info(), static_cast<int64_t>(basis_.length), std::ssize(basis_.inner));
    const Settings settings(config);
    const Table& table = tables_.try_emplace({settings.word.vector(), settings.fold}, basis_, settings).first->second;
    const Walk walk(config, basis_, table);
    Part part = walk.part(workload_, zeros_, totals_);
    for (const uint64_t share : {512, 64, 8}) {
      if (walk.items() >= share * share)
        part.samples.push_back({{"amount", static_cast<int64_t>(walk.items() / share)}});
    }
    return {part};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    for (size_t w = 0; w < expected_.size(); ++w) {
      if (totals_[w] != expected_[w]) return fmt::format("{} words of weight {}, not {}", totals_[w], w, expected_[w]);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string reference() const override { return "the known distribution of a direct sum of two codes"; }

  double run_on_host() override {
    constexpr size_t most_rows = 24;  // Some hundredths of a second.
    const std::span<const Row> rows = std::span(rows_).first(std::min(rows_.size(), most_rows));
    count_coset(rows, zero_row(basis_.length), basis_.length);
    return std::exp2(static_cast<double>(rows.size()) - static_cast<double>(rows_.size()));
  }

 private:
  Session& session_;
  const Workload& workload_;
  std::vector<Row> rows_;
  Basis basis_;
  std::map<std::pair<std::string, int64_t>, Table> tables_;
  HostArray<uint64_t> zeros_, totals_;
  Counts expected_;
};

}  // namespace

// The length of a row depends on how evenly the code folds.
Plan WeightsWorkload::plan_as_run(Session& session, const Config& config, const Shape& shape, uint64_t seed) const {
  return problem(session, shape, seed)->prepare(config)[0].plan;
}

std::unique_ptr<Problem> WeightsWorkload::problem(Session& session, const Shape& shape, uint64_t seed) const {
  return std::make_unique<WeightsProblem>(session, *this, shape.at("n"), shape.at("k"), seed);
}

}  // namespace hnstune::weights
