#include "jobs/weights/distribution.hpp"

#include <fmt/ranges.h>

#include <gmpxx.h>

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::weights {
namespace {

[[noreturn]] void inconsistent(const char* symptom) {
  fail(Status::failed, "The counts {}, so they are wrong and withheld; run 'hnstune verify', or use --engine host.",
       symptom);
}

/// A_w = sum over j of B_j * K_w(j) / |dual|, with the Krawtchouk polynomials K from their three-term recurrence.
std::vector<mpz_class> macwilliams(const Counts& dual_counts, size_t dual_dimension, size_t last) {
  const auto n = static_cast<long>(dual_counts.size() - 1);
  std::vector<mpz_class> sums(last + 1);
  for (long j = 0; j <= n; ++j) {
    mpz_class before = 0;
    mpz_class term = dual_counts[j];
    for (long w = 0; dual_counts[j] != 0 && w < std::ssize(sums); ++w) {
      sums[w] += term;
      before = (term * (n - 2 * j) - before * (n - w + 1)) / (w + 1);
      std::swap(before, term);
    }
  }
  for (mpz_class& sum : sums) {
    if (sum < 0 || mpz_divisible_2exp_p(sum.get_mpz_t(), dual_dimension) == 0)
      inconsistent("break the MacWilliams identities");
    sum >>= dual_dimension;
  }
  return sums;
}

/// Drops the all-ones word from a reduced basis, in which it can only be the sum of all rows.
bool remove_all_ones(BitMatrix& code) {
  const Row ones = ones_row(code.columns);
  if (combination(code.rows, (uint64_t{1} << code.rows.size()) - 1, code.columns) != ones) return false;
  code.rows.pop_back();
  return true;
}

/// Where the elimination would take long, and the first rows show that both the code and its dual are too large.
void refuse_unseen(const BitMatrix& matrix) {
  constexpr size_t quick_entries = 1 << 20;
  const size_t n = matrix.columns;
  if (matrix.rows.size() * n <= quick_entries) return;
  const size_t rows =
      std::ranges::count_if(matrix.rows, [](const Row& row) { return leading_column(row) != SIZE_MAX; });
  if (std::min(rows, weight(support(matrix))) + max_dimension >= n) return;
  if (reduced(matrix, max_dimension + 1).rows.size() > max_dimension) {
    refuse(
        "With a matrix of {} by {}, both the code and its dual are past the limit of 2^{} codewords; 'hnstune "
        "distance' takes more.",
        matrix.rows.size(), n, max_dimension);
  }
}

}  // namespace

Enumeration plan_enumeration(const BitMatrix& matrix, bool parity_check, Share share, size_t largest_inner) {
  const size_t n = matrix.columns;
  if (n > max_length) refuse("The code has length {}, past the limit of {}.", n, max_length);
  refuse_unseen(matrix);
  BitMatrix code = reduced(matrix);
  const size_t k = parity_check ? n - code.rows.size() : code.rows.size();
  Enumeration plan{{"", n, k, n - k < k, share.index, share.count, {}}};
  const size_t smaller = plan.shard.enumerated_dimension();
  if (smaller > max_dimension) {
    constexpr double fastest_gpu = 4e12;
    const double years = static_cast<double>(smaller) * std::log10(2) - std::log10(fastest_gpu * 31557600);
    refuse(
        "This [{}, {}] code needs 2^{} codewords, about {} on the fastest GPU; the limit is 2^{} for the code or its "
        "dual.",
        n, k, smaller,
        years < 3 ? duration_text(std::exp2(smaller) / fastest_gpu) : fmt::format("10^{:.0f} years", years),
        max_dimension);
  }
  if (plan.shard.dual && n > max_dual_length)
    refuse("A code that is larger than its dual may have a length of {} at most, not {}.", max_dual_length, n);
  if (plan.shard.dual != parity_check) code = reduced(dual(code));

  std::string identity = fmt::format("{} {}", n, k);
  for (const Row& row : code.rows) identity += fmt::format(" {:x}", fmt::join(row, ","));
  plan.shard.code = digest(identity);
  plan.support = weight(support(code));
  plan.halved = remove_all_ones(code);
  plan.basis = arrange(std::move(code), share.count, largest_inner);
  std::tie(plan.first_slice, plan.end_slice) = share.of(plan.basis.slices());
  return plan;
}

bool adds_up(const Counts& counts, const Basis& basis, uint64_t slices) {
  return counts.size() == basis.length + 1 &&
         std::accumulate(counts.begin(), counts.end(), __uint128_t{0}) == __uint128_t{slices} << basis.inner.size();
}

void Enumeration::complete(const Counts& counts) {
  if (!adds_up(counts, basis, end_slice - first_slice)) inconsistent("do not sum to the number of codewords");
  shard.counts = counts;
  if (halved) add_counts(shard.counts, Counts(counts.rbegin(), counts.rend()));
  __uint128_t ones = 0;
  for (size_t w = 0; w < counts.size(); ++w) ones += __uint128_t{shard.counts[w]} * w;
  // Each column that is used at all has a one in exactly half of the words.
  if (shard.count == 1 && 2 * ones != __uint128_t{support} << shard.enumerated_dimension())
    inconsistent("have the wrong mean weight");
}

Distribution distribution(const Shard& whole, size_t last) {
  last = std::min(last, whole.length);
  const std::vector<mpz_class> counts = whole.dual ? macwilliams(whole.counts, whole.enumerated_dimension(), last)
                                                   : std::vector<mpz_class>(whole.counts.begin(), whole.counts.end());
  Distribution lines;
  mpz_class total = 0;
  for (size_t w = 0; w <= last; ++w) {
    total += counts[w];
    if (counts[w] != 0) lines.emplace_back(w, counts[w].get_str());
  }
  if (counts[0] != 1 || (last == whole.length && total != mpz_class(1) << whole.dimension))
    inconsistent("do not sum to 2^k with one zero word");
  return lines;
}

}  // namespace hnstune::weights
