// The archives of scipy.sparse.save_npz.
#pragma once

#include "formats/bit_matrix.hpp"
#include "formats/npz.hpp"

namespace hnstune {

/// Nothing for an archive of other arrays.
std::optional<BitMatrix> read_scipy_matrix(const Npz& archive, const std::string& name);

}  // namespace hnstune
