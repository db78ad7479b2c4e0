#include "jobs/distance/systematic.hpp"

#include <algorithm>

namespace hnstune::min_distance {
namespace {

/// Checks on a word's information bits that only the stabilizers pass.
BitMatrix label_checks(const BitMatrix& stabilizers, const std::vector<uint32_t>& information) {
  if (stabilizers.rows.empty()) return {};
  BitMatrix messages{information.size(), {}};
  for (const Row& stabilizer : stabilizers.rows) {
    Row& message = messages.rows.emplace_back(zero_row(information.size()));
    for (size_t row = 0; row < information.size(); ++row) {
      if (bit(stabilizer, information[row])) flip(message, row);
    }
  }
  return dual(reduced(messages));
}

}  // namespace

Systematic::Systematic(const Code& code) : length(code.length()) {
  const BitMatrix generator = code.parity_check ? dual(code.echelon) : code.echelon;
  Row leading = zero_row(length);
  for (const Row& row : code.echelon.rows) flip(leading, leading_column(row));
  const Row used = support(generator);
  for (uint32_t column = 0; column < length; ++column) {
    if (bit(used, column)) (bit(leading, column) != code.parity_check ? information : redundancy).push_back(column);
  }
  const BitMatrix labels = label_checks(code.stabilizers, information);
  form = {std::max<size_t>(ceil_div<size_t>(redundancy.size(), 64), 1), ceil_div<size_t>(labels.rows.size(), 64)};
  vectors.reserve(rows() * form.stride());
  for (size_t row = 0; row < rows(); ++row) {
    Row packed(form.stride());
    for (size_t place = 0; place < redundancy.size(); ++place) {
      packed[place / 64] |= static_cast<uint64_t>(bit(generator.rows[row], redundancy[place])) << place % 64;
    }
    for (size_t i = 0; i < labels.rows.size(); ++i) {
      if (bit(labels.rows[i], row)) flip(packed, 64 * form.weighed + i);
    }
    vectors.insert(vectors.end(), packed.begin(), packed.end());
  }
}

void Systematic::pivot(size_t row, size_t place) {
  for (size_t other = 0; other < rows(); ++other) {
    if (other == row || !has_one(other, place)) continue;
    uint64_t* changed = &vectors[other * form.stride()];
    add_to(changed, row);
    changed[place / 64] |= uint64_t{1} << place % 64;  // The place now has the row's old column.
  }
  std::swap(information[row], redundancy[place]);
}

Row Systematic::word(const Picks& picks) const {
  Row word = zero_row(length);
  Row sum(form.stride());
  for (const uint32_t row : picks) {
    flip(word, information.at(row));
    add_to(sum.data(), row);
  }
  for (size_t place = 0; place < redundancy.size(); ++place) {
    if (bit(sum, place)) flip(word, redundancy[place]);
  }
  return word;
}

size_t Systematic::divisor() const {
  const auto shared = [&](size_t a, size_t b) {
    size_t ones = a == b ? 1 : 0;
    for (size_t i = 0; i < form.weighed; ++i) ones += std::popcount(vector(a)[i] & vector(b)[i]);
    return ones;
  };
  size_t divisor = 4;
  for (size_t a = 0; a < rows(); ++a) {
    while (shared(a, a) % divisor != 0) divisor /= 2;
    for (size_t b = 0; b < a && divisor == 4; ++b) divisor = shared(a, b) % 2 == 0 ? 4 : 2;
  }
  return divisor;
}

}  // namespace hnstune::min_distance
