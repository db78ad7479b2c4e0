#include "formats/scipy_matrix.hpp"

#include <algorithm>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/matrix_file.hpp"
#include "formats/npy.hpp"

namespace hnstune {
namespace {

class SparseArchive {
 public:
  SparseArchive(const Npz& archive, const std::string& name) : archive_(archive), name_(name) {}

  BitMatrix read() {
    const std::vector<uint64_t> shape = numbers("shape");
    if (shape.size() != 2) refuse("{} holds a sparse array of {} dimensions, not a matrix.", name_, shape.size());
    matrix_ = zero_matrix(shape[0], shape[1], name_);
    std::istringstream in(member("format"));
    read_any_npy_header(in, name_);
    std::string form(std::istreambuf_iterator<char>(in), {});
    std::erase(form, '\0');
    if (form != "csr" && form != "csc" && form != "coo")
      refuse("{} holds a sparse matrix in the form {}; save its tocsr().", name_, excerpt(form));
    const std::vector<uint64_t> entries = numbers("data");
    std::vector<uint64_t> rows = form == "coo" ? numbers("row") : spread(numbers("indptr"), entries.size());
    std::vector<uint64_t> columns = numbers(form == "coo" ? "col" : "indices");
    if (form == "csc") std::swap(rows, columns);
    if (rows.size() != entries.size() || columns.size() != entries.size()) refuse_damaged();
    for (size_t i = 0; i < entries.size(); ++i) add(rows[i], columns[i], entries[i]);
    return std::move(matrix_);
  }

 private:
  [[noreturn]] void refuse_damaged() const {
    refuse("The arrays of {} do not make a sparse matrix; save it again.", name_);
  }

  [[nodiscard]] std::string member(const char* array) const {
    const auto found = std::ranges::find(archive_.names(), array);
    if (found == archive_.names().end()) refuse_damaged();
    return archive_.open(found - archive_.names().begin())->rest(max_matrix_bytes);
  }

  [[nodiscard]] std::vector<uint64_t> numbers(const char* array) const {
    std::istringstream in(member(array));
    const NpyHeader header = read_npy_header(in, name_);
    const std::string data = header.count > 0 ? read_npy_data(in, header, name_) : "";
    std::vector<uint64_t> all(header.count);
    for (size_t i = 0; i < all.size(); ++i) {
      const double number = header.type.read(&data[i * header.type.bytes]);
      if (!(number >= 0 && number < 1e15) || static_cast<double>(all[i] = static_cast<uint64_t>(number)) != number)
        refuse("{} has {} in its '{}', which is not 0, 1 or an index.", name_, number, array);
    }
    return all;
  }

  /// The row of each entry, from where each row starts.
  [[nodiscard]] std::vector<uint64_t> spread(const std::vector<uint64_t>& starts, size_t entries) const {
    if (starts.empty() || starts[0] != 0 || starts.back() != entries || !std::ranges::is_sorted(starts))
      refuse_damaged();
    std::vector<uint64_t> rows;
    for (size_t row = 0; row + 1 < starts.size(); ++row) rows.resize(starts[row + 1], row);
    return rows;
  }

  /// SciPy adds up the entries of one place.
  void add(uint64_t row, uint64_t column, uint64_t entry) {
    if (row >= matrix_.rows.size() || column >= matrix_.columns) refuse_damaged();
    if (const uint64_t sum = entry + (bit(matrix_.rows[row], column) ? 1 : 0); sum > 1)
      refuse("{}, row {}: the entry {} is not 0 or 1; reduce the matrix modulo 2 if it is binary.", name_, row + 1,
             sum);
    if (entry == 1) flip(matrix_.rows[row], column);
  }

  const Npz& archive_;
  const std::string& name_;
  BitMatrix matrix_;
};

}  // namespace

std::optional<BitMatrix> read_scipy_matrix(const Npz& archive, const std::string& name) {
  for (const char* array : {"format", "shape", "data"}) {
    if (std::ranges::count(archive.names(), array) == 0) return std::nullopt;
  }
  return SparseArchive(archive, name).read();
}

}  // namespace hnstune
