// Blocks with too many sums for the host, whose light ones are known all the same. Held vectors and others differ in
// some guard columns, as many as the limit, except for a few planted others: only their sums can be light.
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "kernels/distance/blocks.hpp"
#include "kernels/distance/workload.hpp"
#include "opencl/host_array.hpp"

namespace hnstune::min_distance {
namespace {

class DistanceProblem : public Problem {
 public:
  DistanceProblem(const Workload& workload, const Shape& shape, uint64_t seed)
      : workload_(workload),
        shape_(shape),
        random_(seed),
        run_(shape.at("run")),
        form_{ceil_div<size_t>(shape.at("bits"), 64) + 1, blocks_of(shape) % 2 == 0 ? 1U : 0U},
        guard_(form_.stride()),
        limit_(8 * (form_.weighed - 1)),
        vectors_((2 * (run_ + shifts) + spare_vectors) * form_.stride()),
        middles_(blocks_of(shape) * form_.stride()),
        blocks_(blocks_of(shape)),
        zeros_(Tally::words(limit_)),
        tally_(Tally::words(limit_)),
        expected_(limit_) {
    for (size_t i = 0; i + 1 < form_.weighed; ++i) {
      while (std::popcount(guard_[i]) < 8) guard_[i] |= uint64_t{1} << random_.below(64);
    }
    fill_vectors();
    for (uint32_t b = 0; b < blocks_.size(); ++b) {
      blocks_[b] = {b % shifts, run_, others() + b / shifts % shifts, run_};
      const uint64_t* other = vector(planted_[b % planted_.size()]);
      for (size_t i = 0; i < form_.stride(); ++i) middles_[b * form_.stride() + i] = vector(0)[i] ^ other[i];
      count_light_sums(b);
    }
  }

  std::vector<Part> prepare(const Config& config) override {
    Part part{workload_.plan(config, shape_),
              with(as_values(shape_), with(as_values(form_.values()), {{"limit", static_cast<int64_t>(limit_)}})),
              {{"vectors", vectors_.bytes(), {}},
               {"blocks", blocks_.bytes(), {}},
               {"middles", middles_.bytes(), {}},
               {"tally", zeros_.bytes(), tally_.bytes()}}};
    if (blocks_.size() >= 64) part.samples = {{{"n", shape_.at("n") / 8}}};
    return {part};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    const Tally tally{tally_.span()};
    if (const uint64_t all = blocks_.size() * blocks_[0].sums(); tally.examined() != all)
      return fmt::format("{} sums examined, not {}", tally.examined(), all);
    for (size_t w = 0; w < limit_; ++w) {
      const auto [sums, last_block] = tally.of_weight(w);
      if (sums != expected_[w].sums || last_block != expected_[w].last_block) {
        return fmt::format("{} sums of weight {} up to block {}, not {} up to block {}", sums, w, last_block,
                           expected_[w].sums, expected_[w].last_block);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string reference() const override { return "planted light sums, weighed on the host"; }

  double run_on_host() override {
    const size_t some = std::min(blocks_.size(), host_threads());
    parallel_blocks(some, 1, [&](size_t b, size_t /*end*/) {
      lightest_sum(form_, form_.weighed - 1, vectors_.data(), blocks_[b], &middles_[b * form_.stride()], limit_);
    });
    return static_cast<double>(some) / static_cast<double>(blocks_.size());
  }

 private:
  /// Blocks start at different vectors, so that the planted ones fall in every place of a step.
  static constexpr uint32_t shifts = 8;

  [[nodiscard]] uint32_t others() const { return run_ + shifts; }
  [[nodiscard]] uint64_t* vector(uint32_t index) const { return &vectors_[index * form_.stride()]; }

  void fill_vectors() {
    for (const uint32_t place : {0U, 1U, run_ / 3, run_ / 2, run_ - 1, run_, run_ + shifts - 2})
      planted_.push_back(others() + place);
    std::ranges::sort(planted_);
    planted_.erase(std::unique(planted_.begin(), planted_.end()), planted_.end());
    for (uint32_t v = 0; v < 2 * others(); ++v) {
      const bool guarded = v >= others() && !std::ranges::binary_search(planted_, v);
      for (size_t i = 0; i < form_.stride(); ++i)
        vector(v)[i] = (random_.next() & ~guard_[i]) | (guarded ? guard_[i] : 0);
    }
    // Near copies of the first held vector, at the ends of runs and else too far apart for a team to hold two. One in
    // four keeps its labels, so that its sums do not count.
    for (uint32_t v = 1; v < others(); ++v) {
      if (v % 129 != 0 && v != run_ - 1 && v != run_) continue;
      std::copy_n(vector(0), form_.stride(), vector(v));
      for (size_t flips = random_.below(limit_ + 2); flips > 0; --flips) {
        const size_t word = random_.below(form_.weighed);
        vector(v)[word] ^= (uint64_t{1} << random_.below(64)) & ~guard_[word];
      }
      if (form_.labels > 0 && random_.below(4) != 0) vector(v)[form_.weighed] ^= uint64_t{1} << random_.below(64);
    }
  }

  void count_light_sums(uint32_t b) {
    const Block& block = blocks_[b];
    for (const uint32_t other : planted_) {
      for (uint32_t held = 0; other - block.first_other < block.others && held < block.held; ++held) {
        const auto weight =
            form_.weight_below(limit_, vector(block.first_held + held), vector(other), &middles_[b * form_.stride()]);
        if (weight) expected_[*weight] = {expected_[*weight].sums + 1, b};
      }
    }
  }

  const Workload& workload_;
  Shape shape_;
  Random random_;
  uint32_t run_;
  Form form_;  ///< with a word beyond the sieve, and with labels unless the number of blocks is odd
  std::vector<uint64_t> guard_;
  size_t limit_;
  std::vector<uint32_t> planted_;
  HostArray<uint64_t> vectors_, middles_;
  HostArray<Block> blocks_;
  HostArray<uint64_t> zeros_, tally_;
  std::vector<Tally::Count> expected_;
};

}  // namespace

std::unique_ptr<Problem> DistanceWorkload::problem(Session& /*session*/, const Shape& shape, uint64_t seed) const {
  return std::make_unique<DistanceProblem>(*this, shape, seed);
}

}  // namespace hnstune::min_distance
