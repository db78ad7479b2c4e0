// Random HNS inputs with edge values and planted faults, checked against 128-bit integers.
#include <fmt/ranges.h>

#include <bit>

#include "core/parallel.hpp"
#include "kernels/hns/batch.hpp"
#include "kernels/hns/workload.hpp"

namespace hnstune::hns {
namespace {

constexpr size_t numbers_in_a_task = 1 << 16;

/// A number of up to `bits` bits, of either sign. One in eight lies next to a power of 1000, where carries ripple.
Number random_number(Random& random, int64_t bits) {
  const int64_t bound = int64_t{1} << bits;
  int64_t value = random.between(-bound, bound);
  if (random.below(8) == 0) value = value / top_unit * top_unit + random.between(-1, 1);
  return *encode(value);
}

class HnsProblem : public Problem {
 public:
  HnsProblem(const HnsWorkload& workload, size_t count, uint64_t seed)
      : workload_(workload),
        operation_(workload.operation()),
        factor_(Random(seed).between(-4000 * factor_unit, 4000 * factor_unit)),
        batch_(operation_, count, factor_),
        expected_(batch_.out.size()),
        totals_(ceil_div(count, numbers_in_a_task)) {
    parallel_blocks(count, numbers_in_a_task, [&](size_t begin, size_t end) {
      Random random(seed, begin);
      Wide total = 0;
      for (size_t i = begin; i < end; ++i) total += generate(random, i);
      totals_[begin / numbers_in_a_task] = total;
    });
    for (const Wide total : totals_) total_ += total;
    if (count > 1) plant_fault(count / 2 + Random(seed).below(count - count / 2), seed % 2 == 0);
  }

  std::vector<Part> prepare(const Config& config) override {
    std::vector<Part> parts = batch_.parts(workload_, config);
    Expectation expectation{expected_.bytes()};
    if (planted_)
      std::tie(expectation.free_from, expectation.free_to) =
          std::pair(*planted_ * sizeof(Number), (*planted_ + 1) * sizeof(Number));
    for (Array& array : parts[0].arrays) {
      if (array.result.data() == batch_.out.bytes().data() && parts.size() == 1) array.expectation = expectation;
    }
    return parts;
  }

  [[nodiscard]] std::optional<std::string> check() const override {
    if (const auto wrong =
            parallel_find(expected_.size(), [&](size_t i) { return batch_.out[i] != expected_[i] && i != planted_; })) {
      const size_t i = *wrong;
      return fmt::format("element {} is [{}], not [{}]", i, fmt::join(batch_.out[i], ", "),
                         fmt::join(expected_[i], ", "));
    }
    return check_the_rest();
  }

  [[nodiscard]] std::optional<std::string> check_the_rest() const override {
    if (batch_.first_bad() != planted_) return "the first bad element was not the one reported";
    if (operation_ == Operation::sum && batch_.total() != total_)
      return fmt::format("the total is {}, not {}", batch_.total(), total_);
    return std::nullopt;
  }

  [[nodiscard]] std::string reference() const override { return "128-bit integers on the host"; }

  double run_on_host() override {
    parallel_blocks(batch_.a.size(), numbers_in_a_task, [&](size_t begin, size_t end) {
      Wide total = 0;
      for (size_t i = begin; i < end; ++i) {
        const auto result =
            evaluate(operation_, batch_.a[i], has_second_array(operation_) ? batch_.b[i] : Number{}, factor_);
        total += result.value_or(0);
        if (operation_ != Operation::sum) batch_.out[i] = encode(result.value_or(0)).value_or(Number{});
      }
      totals_[begin / numbers_in_a_task] = total;
    });
    return 1;
  }

 private:
  /// Fills element i so that its result fits, and returns that result.
  Wide generate(Random& random, size_t i) {
    const int64_t bits = operation_ == Operation::mul     ? random.between(0, 52)
                         : operation_ == Operation::scale ? 41
                                                          : 52;
    const Number b = random_number(random, operation_ == Operation::mul ? 52 - bits : bits);
    Number& a = batch_.a[i] = random_number(random, bits);
    if (operation_ == Operation::normalize) {
      for (size_t k = 0; k < 3; ++k) a[k] = static_cast<float>(random.between(1 - top_limit, top_limit - 1));
    }
    const Wide result = *evaluate(operation_, a, b, factor_);
    if (has_second_array(operation_)) batch_.b[i] = b;
    if (operation_ != Operation::sum) expected_[i] = *encode(result);
    return result;
  }

  /// Makes one element overflow or invalid, so that a kernel which does not look cannot pass.
  void plant_fault(size_t at, bool overflow) {
    planted_ = at;
    Number& a = batch_.a[at];
    if (operation_ == Operation::sum) {
      total_ += 1000 - static_cast<int>(a[0]);
      a[0] = 1000;
      return;
    }
    a = {999, 999, operation_ == Operation::normalize ? 1000.F : 999.F, top_limit - 1};
    const Number b = *encode(operation_ == Operation::sub ? -2 : 2);
    if (has_second_array(operation_)) batch_.b[at] = b;
    if (!overflow || encode(*evaluate(operation_, a, b, factor_))) a = {1, 0.5, 0, 0};
  }

  const HnsWorkload& workload_;
  Operation operation_;
  Wide factor_;
  Batch batch_;
  HostArray<Number> expected_;
  std::vector<Wide> totals_;  ///< of each task
  Wide total_ = 0;
  std::optional<size_t> planted_;
};

}  // namespace

std::unique_ptr<Problem> HnsWorkload::problem(Session& /*session*/, const Shape& shape, uint64_t seed) const {
  return std::make_unique<HnsProblem>(*this, shape.at("n"), seed);
}

}  // namespace hnstune::hns
