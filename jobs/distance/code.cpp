#include "jobs/distance/code.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "kernels/weights/basis.hpp"

namespace hnstune::min_distance {
namespace {

void require_within_limits(size_t rows, size_t columns, const std::string& what) {
  if (columns > weights::max_length || rows * columns > max_entries) {
    refuse("{} {} by {}, past the limit of {} columns and 2^28 entries.", what, rows, columns, weights::max_length);
  }
}

void require_within_limits(const BitMatrix& matrix, bool parity_check, const std::string& name) {
  const size_t n = matrix.columns;
  require_within_limits(matrix.rows.size(), n, name + " is");
  if (parity_check && matrix.rows.size() < n)
    require_within_limits(n - matrix.rows.size(), n, fmt::format("The generator matrix for {} is at least", name));
}

Code code_of(BitMatrix echelon, bool parity_check, BitMatrix stabilizers, const std::string& name) {
  Code code{std::move(echelon), parity_check, std::move(stabilizers)};
  require_within_limits(code.dimension(), code.length(), fmt::format("The generator matrix for {} is", name));
  return code;
}

}  // namespace

bool Code::counts(const Row& word) const {
  if (word.size() != zero_row(length()).size() || spans(stabilizers, word)) return false;
  if (!parity_check) return spans(echelon, word);
  return std::ranges::all_of(echelon.rows, [&](const Row& check) { return is_orthogonal(check, word); });
}

Code classical_code(const BitMatrix& matrix, bool parity_check, const std::string& name) {
  require_within_limits(matrix, parity_check, name);
  return code_of(reduced(matrix), parity_check, {matrix.columns, {}}, name);
}

std::array<Code, 2> css_code(const BitMatrix& hx, const std::string& x_name, const BitMatrix& hz,
                             const std::string& z_name) {
  if (hx.columns != hz.columns) {
    refuse("{} has {} columns and {} has {}; both need one for each qubit.", x_name, hx.columns, z_name, hz.columns);
  }
  require_within_limits(hx, true, x_name);
  require_within_limits(hz, true, z_name);
  for (size_t x = 0; x < hx.rows.size(); ++x) {
    for (size_t z = 0; z < hz.rows.size(); ++z) {
      if (is_orthogonal(hx.rows[x], hz.rows[z])) continue;
      refuse(
          "Row {} of {} and row {} of {}, counted from 1, do not commute: they share an odd number of ones; give "
          "the X and Z checks of one CSS code.",
          x + 1, x_name, z + 1, z_name);
    }
  }
  const BitMatrix x_checks = reduced(hx);
  const BitMatrix z_checks = reduced(hz);
  return {code_of(z_checks, true, x_checks, z_name), code_of(x_checks, true, z_checks, x_name)};
}

}  // namespace hnstune::min_distance
