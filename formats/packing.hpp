// Tells from the first rows of an array whether its elements are single bits, packed bits or other numbers.
#pragma once

#include <string>
#include <vector>

#include "formats/npy.hpp"
#include "formats/vector_file.hpp"

namespace hnstune::hamming {

/// Refuses integers that look like counts or ids; of uint8, which is always packed, it only adds to `notes`. Takes the
/// stream at the first element, and leaves it anywhere.
bool holds_packed_bits(Input& in, const NpyHeader& header, const VectorFile* set, std::vector<std::string>& notes);

}  // namespace hnstune::hamming
