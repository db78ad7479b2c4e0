// Random vectors and queries, checked against a plain loop over every pair.
#include <cstring>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/hamming/nearest.hpp"
#include "kernels/hamming/scan.hpp"
#include "kernels/hamming/workload.hpp"

namespace hnstune::hamming {
namespace {

/// The same bits at any stride.
void fill_random(const HostArray<uint8_t>& array, size_t stride, int64_t bits, uint64_t seed) {
  parallel_blocks(array.size() / stride, 1 << 14, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    for (size_t i = begin; i < end; ++i) {
      for (int64_t at = 0; at < bits; at += 64) {
        const uint64_t word = random.next() >> std::max<int64_t>(at + 64 - bits, 0);
        std::memcpy(&array[i * stride + at / 8], &word, 8);
      }
    }
  });
}

class HammingProblem : public Problem {
 public:
  HammingProblem(const Workload& workload, Shape shape, uint64_t seed)
      : workload_(workload), shape_(std::move(shape)), seed_(seed), top_(shape_.contains("top") ? shape_["top"] : 0) {
    const Scan& scan = scan_at(round_up<int64_t>(shape_["bits"], 64) / 8);
    const size_t n = scan.vector_count;
    const auto distance = [&](size_t q, size_t i) {
      return host_distance(&scan.queries[q * scan.stride], &scan.vectors[i * scan.stride], scan.stride);
    };
    if (top_ == 0) {
      distances_ = HostArray<uint32_t>(n * scan.query_count);
      parallel_blocks(n, 1 << 14, [&](size_t begin, size_t end) {
        for (size_t q = 0; q < scan.query_count; ++q) {
          for (size_t i = begin; i < end; ++i) distances_[q * n + i] = distance(q, i);
        }
      });
      return;
    }
    nearest_.assign(scan.query_count, Nearest(top_));
    parallel_blocks(scan.query_count, 32, [&](size_t begin, size_t end) {
      for (size_t i = 0; i < n; ++i) {
        for (size_t q = begin; q < end; ++q) nearest_[q].offer({i, distance(q, i)});
      }
    });
  }

  std::vector<Part> prepare(const Config& config) override {
    Scan& scan = scan_at(stride_for(config, shape_["bits"]));
    current_ = &scan;
    if (top_ > 0) return {scan.near_pairs(workload_, config, top_)};
    Part part = scan.all_distances(workload_, config);
    part.arrays.back().expectation = {distances_.bytes()};
    return {part};
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    return top_ == 0 ? check_distances() : check_nearest();
  }
  [[nodiscard]] std::optional<std::string> check_the_rest() const override {
    return top_ == 0 ? std::nullopt : check_nearest();
  }
  [[nodiscard]] std::string reference() const override { return "every pair compared on the host"; }

 private:
  Scan& scan_at(size_t stride) {
    const auto [entry, added] = scans_.try_emplace(stride, shape_["bits"], stride, shape_["n"], shape_["queries"]);
    Scan& scan = entry->second;
    if (added) {
      fill_random(scan.vectors, stride, scan.bits, 2 * seed_);
      fill_random(scan.queries, stride, scan.bits, 2 * seed_ + 1);
      std::fill_n(scan.limits.data(), scan.limits.size(), scan.bits + 1);
    }
    return scan;
  }

  [[nodiscard]] std::optional<std::string> check_distances() const {
    const uint32_t* got = current_->distances.data();
    const size_t at = std::mismatch(distances_.data(), distances_.data() + distances_.size(), got).second - got;
    if (at == distances_.size()) return std::nullopt;
    return fmt::format("distance {} is {}, not {}", at, got[at], distances_[at]);
  }

  [[nodiscard]] std::optional<std::string> check_nearest() const {
    const auto hits = current_->hits();
    if (!hits) return "more hits than the list holds";
    std::vector<Nearest> got(nearest_.size(), Nearest(top_));
    for (const Hit& hit : *hits) {
      if (hit.query >= got.size()) return "a hit for a query that does not exist";
      got[hit.query].offer({hit.index, hit.distance});
    }
    for (size_t q = 0; q < got.size(); ++q) {
      if (std::move(got[q]).sorted() != Nearest(nearest_[q]).sorted())
        return fmt::format("other neighbours for query {}", q);
    }
    return std::nullopt;
  }

  const Workload& workload_;
  Shape shape_;
  uint64_t seed_;
  size_t top_;
  std::map<size_t, Scan> scans_;
  const Scan* current_ = nullptr;
  HostArray<uint32_t> distances_;
  std::vector<Nearest> nearest_;
};

}  // namespace

std::unique_ptr<Problem> HammingWorkload::problem(Session& /*session*/, const Shape& shape, uint64_t seed) const {
  return std::make_unique<HammingProblem>(*this, shape, seed);
}

}  // namespace hnstune::hamming
