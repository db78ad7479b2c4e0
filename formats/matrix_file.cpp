#include "formats/matrix_file.hpp"

#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"
#include "formats/matrix_text.hpp"
#include "formats/npy.hpp"
#include "formats/scipy_matrix.hpp"

namespace hnstune {
namespace {

BitMatrix parse_npy_matrix(std::istream& in, const std::string& name) {
  const NpyHeader header = read_npy_header(in, name);
  if (header.shape.size() > 2) refuse("{} holds {}, not a matrix.", name, header.description);
  const std::string data = read_npy_data(in, header, name);
  const size_t columns = header.shape.back();
  BitMatrix matrix = zero_matrix(header.count / columns, columns, name);
  for (size_t i = 0; i < header.count; ++i) {
    const double entry = header.type.read(&data[i * header.type.bytes]);
    if (entry != 0 && entry != 1) {
      refuse("{}, row {}: the entry {} is not 0 or 1; if the bits are packed, apply numpy.unpackbits.", name,
             i / columns + 1, entry);
    }
    if (entry == 1) flip(matrix.rows[i / columns], i % columns);
  }
  return matrix;
}

}  // namespace

BitMatrix zero_matrix(uint64_t rows, uint64_t columns, const std::string& name) {
  if (rows == 0 || columns == 0) refuse("{} holds no matrix; give rows of 0 and 1.", name);
  if (columns > max_matrix_columns || rows > max_matrix_bytes / (columns / 8 + 32)) {
    refuse("{} is {} by {}, past the limit of {} columns and {} MiB.", name, rows, columns, max_matrix_columns,
           max_matrix_bytes >> 20);
  }
  return {columns, std::vector<Row>(rows, zero_row(columns))};
}

MatrixFile parse_matrix(const std::string& bytes, const std::string& name, const MatrixReading& reading) {
  std::istringstream in(bytes);
  if (bytes.starts_with(npy_first_byte)) return {parse_npy_matrix(in, name)};
  if (is_npz(bytes)) {
    const MemoryFile copy(bytes);
    Input file({copy.path, name});
    const Npz archive(file);
    if (auto sparse = read_scipy_matrix(archive, name)) return {std::move(*sparse)};
    in.str(archive.open_only()->rest(max_matrix_bytes));
    const std::string array = lower(archive.names()[0]);
    const bool is_h = is_among(array, {"h", "hx", "hz", "pcm"}) || array.find("check") != std::string::npos;
    return {parse_npy_matrix(in, name), false,
            is_h ? fmt::format("{}, array '{}': {}.", name, array, perhaps_parity_check) : ""};
  }
  if (bytes.starts_with("MATLAB ") && bytes.find('\0') != std::string::npos)
    refuse("{} is a .mat file; save the matrix with writematrix.", name);
  MatrixText text{name, reading};
  LineReader reader(in, name, max_matrix_bytes);
  bool market = false;
  while (const auto line = reader.next()) {
    text.lines.push_back(lower(*line));
    market = market || trim(text.lines.back()).starts_with("%%matrixmarket");
  }
  text.comments.resize(text.lines.size());
  if (reading.is_code) require_binary_field(text);
  if (!market && (lower(name).ends_with(".alist") || looks_like_alist(text)))
    return {parse_alist(text), true, "An alist file holds a parity-check matrix, and is read as one.", text.notes};
  MatrixFile file{market ? parse_matrix_market(text) : parse_dense_matrix(text)};
  if (reading.is_code) read_titles(text, file);
  file.notes = std::move(text.notes);
  return file;
}

}  // namespace hnstune
