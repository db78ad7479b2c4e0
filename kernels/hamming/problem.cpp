// Random vectors and queries, checked against a plain loop over every pair.
#include <cstring>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/hamming/plan.hpp"
#include "kernels/hamming/workload.hpp"
#include "opencl/host_array.hpp"

namespace hnstune::hamming {
namespace {

/// The same bits at any stride. For Tanimoto they have three densities, and a few vectors are empty.
HostArray<uint8_t> random_vectors(Metric metric, size_t count, size_t stride, int64_t bits, uint64_t seed) {
  HostArray<uint8_t> array(count * stride);
  parallel_blocks(count, 1 << 14, [&](size_t begin, size_t end) {
    Random random(seed, begin);
    for (size_t i = begin; i < end; ++i) {
      const bool thinned = metric == Metric::tanimoto;
      for (int64_t at = 0; at < bits && !(thinned && i % 101 == 2); at += 64) {
        uint64_t word = random.next() >> std::max<int64_t>(at + 64 - bits, 0);
        for (size_t halvings = thinned ? i % 3 : 0; halvings > 0; --halvings) word &= random.next();
        std::memcpy(&array[i * stride + at / 8], &word, 8);
      }
    }
  });
  return array;
}

class HammingProblem : public Problem {
 public:
  HammingProblem(const Workload& workload, Metric metric, Shape shape, uint64_t seed)
      : workload_(workload),
        metric_(metric),
        shape_(std::move(shape)),
        seed_(seed),
        n_(shape_["n"]),
        queries_(shape_["queries"]),
        top_(shape_.contains("top") ? shape_["top"] : 0) {
    if (top_ == 0) {
      expected_ = HostArray<uint32_t>(n_ * queries_);
      distances_ = HostArray<uint32_t>(n_ * queries_);
    }
    // Each vector's own limit is its distance to the first query.
    for (size_t i = 0; i < n_ && top_ > 0 && shape_.contains("mutual"); ++i) {
      limits_[queries_ + i] = distance(0, i).word(metric);
      for (size_t q = 0; q < queries_; ++q) mutual_hits_ += distance(q, i) < distance(0, i) ? 1 : 0;
    }
    compare_every_pair();
  }

  double run_on_host() override {
    compare_every_pair();
    return 1;
  }

  std::vector<Part> prepare(const Config& config) override {
    const Inputs& in = inputs_at(stride_for(config, shape_["bits"]));
    Part part{workload_.plan(config, shape_),
              as_values(shape_),
              {{"vectors", in.vectors.bytes(), {}}, {"queries", in.queries.bytes(), {}}}};
    if (top_ == 0) {
      part.arrays.push_back({"distances", {}, distances_.bytes(), Expectation{expected_.bytes()}});
      return {part};
    }
    for (const Allocation& buffer : unroll(part.plan, part.values).memory) {
      if (buffer.name == "limits") std::fill_n(limits_.data(), queries_, buffer.initial.value_or(0));
      if (buffer.name == "hits" && hits_.size() == 0) hits_ = HostArray<Hit>(buffer.bytes / sizeof(Hit));
    }
    part.arrays.insert(part.arrays.end(), {{"limits", limits_.bytes(), last_limits_.bytes()},
                                           {"found", none_.bytes(), found_.bytes()},
                                           {"hits", {}, hits_.bytes()}});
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
  struct Inputs {
    HostArray<uint8_t> vectors, queries;
  };

  const Inputs& inputs_at(size_t stride) {
    const auto [entry, added] = inputs_.try_emplace(stride);
    if (added) {
      entry->second = {random_vectors(metric_, n_, stride, shape_["bits"], 2 * seed_),
                       random_vectors(metric_, queries_, stride, shape_["bits"], 2 * seed_ + 1)};
    }
    return entry->second;
  }

  [[nodiscard]] Distance distance(size_t query, size_t i) const {
    return host_distance(metric_, &plain_.queries[query * stride_], &plain_.vectors[i * stride_], stride_);
  }

  void compare_every_pair() {
    if (top_ == 0) {
      return parallel_blocks(n_, 1 << 14, [&](size_t begin, size_t end) {
        for (size_t q = 0; q < queries_; ++q) {
          for (size_t i = begin; i < end; ++i) expected_[q * n_ + i] = distance(q, i).part;
        }
      });
    }
    nearest_.assign(queries_, Nearest(top_));
    parallel_blocks(queries_, 32, [&](size_t begin, size_t end) {
      for (size_t i = 0; i < n_; ++i) {
        for (size_t q = begin; q < end; ++q) nearest_[q].offer({i, distance(q, i)});
      }
    });
  }

  [[nodiscard]] std::optional<std::string> check_distances() const {
    const uint32_t* got = distances_.data();
    const size_t at = std::mismatch(expected_.data(), expected_.data() + expected_.size(), got).second - got;
    if (at == expected_.size()) return std::nullopt;
    return fmt::format("distance {} is {}, not {}", at, got[at], expected_[at]);
  }

  [[nodiscard]] std::optional<std::string> check_nearest() const {
    if (found_[0] > hits_.size()) return "more hits than the list holds";
    std::vector<Nearest> got(queries_, Nearest(top_));
    size_t mutual_hits = 0;
    for (const Hit& hit : hits_.span().first(found_[0])) {
      if (hit.query >= queries_ || hit.index >= n_) return "a hit for a pair that does not exist";
      const Distance distance = Distance::from_word(metric_, hit.distance);
      got[hit.query].offer({hit.index, distance});
      if (limits_.size() > queries_ && distance < Distance::from_word(metric_, limits_[queries_ + hit.index]))
        ++mutual_hits;
    }
    if (mutual_hits != mutual_hits_) return "other hits below the vectors' own limits";
    for (size_t q = 0; q < queries_; ++q) {
      if (std::move(got[q]).sorted() != Nearest(nearest_[q]).sorted())
        return fmt::format("other neighbours for query {}", q);
    }
    return std::nullopt;
  }

  const Workload& workload_;
  Metric metric_;
  Shape shape_;
  uint64_t seed_;
  size_t n_, queries_, top_;
  std::map<size_t, Inputs> inputs_;  ///< by stride
  size_t stride_ = stride_for({}, shape_["bits"]);
  const Inputs& plain_ = inputs_at(stride_);
  HostArray<uint32_t> expected_, distances_, none_{1}, found_{1};
  HostArray<uint32_t> limits_{queries_ + (shape_.contains("mutual") ? n_ : 0)}, last_limits_{limits_.size()};
  size_t mutual_hits_ = 0;
  HostArray<Hit> hits_;
  std::vector<Nearest> nearest_;
};

}  // namespace

std::unique_ptr<Problem> HammingWorkload::problem(Session& /*session*/, const Shape& shape, uint64_t seed) const {
  return std::make_unique<HammingProblem>(*this, metric_, shape, seed);
}

}  // namespace hnstune::hamming
