// The rows of a matrix in any of the text forms, as vectors. The file is held in memory.
#include <algorithm>

#include "formats/matrix_file.hpp"
#include "formats/vector_file.hpp"

namespace hnstune::hamming {
namespace {

class MatrixRows : public VectorFile {
 public:
  explicit MatrixRows(BitMatrix matrix) : matrix_(std::move(matrix)) {
    bits = static_cast<int64_t>(matrix_.columns);
    whole_bytes = false;
    declares_order = true;
    expected_vectors = matrix_.rows.size();
  }

  void rewind() override { done_ = 0; }

 private:
  size_t read_stored(uint8_t* to, size_t stride, size_t most) override {
    const size_t count = std::min(most, matrix_.rows.size() - done_);
    for (size_t i = 0; i < count; ++i, ++done_, to += stride) {
      for (size_t at = 0; at < bytes(); ++at) to[at] = mirrored(matrix_.rows[done_][at / 8] >> 8 * (at % 8));
    }
    return count;
  }

  BitMatrix matrix_;
  size_t done_ = 0;
};

}  // namespace

std::unique_ptr<VectorFile> open_matrix_vectors(Input& in) {
  in.go_to(0);
  return std::make_unique<MatrixRows>(
      parse_matrix(in.rest(max_matrix_bytes), in.file.name, {false, "columns-first"}).matrix);
}

}  // namespace hnstune::hamming
