// The words among which the lightest is wanted: those of a linear code that are no stabilizers.
#pragma once

#include <array>
#include <string>

#include "formats/bit_matrix.hpp"

namespace hnstune::min_distance {

/// Of a matrix that is given, and of the code's generator matrix.
constexpr size_t max_entries = 1 << 28;

struct Code {
  BitMatrix echelon;
  bool parity_check = false;  ///< the code is orthogonal to `echelon`, and else is its span
  BitMatrix stabilizers;      ///< reduced, and within the code. A classical code has none

  [[nodiscard]] size_t length() const { return echelon.columns; }
  [[nodiscard]] size_t dimension() const { return parity_check ? length() - echelon.rows.size() : echelon.rows.size(); }
  /// The k of the code's name: its bits, or its logical qubits.
  [[nodiscard]] size_t encoded() const { return dimension() - stabilizers.rows.size(); }
  /// Whether a word is in the code, and neither zero nor a stabilizer.
  [[nodiscard]] bool counts(const Row& word) const;
};

// Both refuse a matrix past the limits before any elimination. Names are for messages.
Code classical_code(const BitMatrix& matrix, bool parity_check, const std::string& name);
/// The words of dx, then those of dz. Refuses checks that do not commute.
std::array<Code, 2> css_code(const BitMatrix& hx, const std::string& x_name, const BitMatrix& hz,
                             const std::string& z_name);

}  // namespace hnstune::min_distance
