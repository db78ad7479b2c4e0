#include "formats/packing.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"

namespace hnstune::hamming {
namespace {

constexpr uint64_t sampled_elements = 1 << 18;
/// Fewer values than these may all be small, or all differ, by chance.
constexpr size_t telling_values = 16;

using Values = std::vector<double>;

bool fits_in(double value, size_t bits) { return std::abs(value) < static_cast<double>(uint64_t{1} << bits); }

/// Even of sparse packed bits, every second word that has any has one in its upper half.
bool look_like_counts(const Values& values, size_t word_bits) {
  const auto wide = std::ranges::count_if(values, [&](double value) { return !fits_in(value, word_bits / 2); });
  return 16 * wide < std::ssize(values) - std::ranges::count(values, 0.0);
}

/// The first column, from 1, that counts the rows or has small numbers that all differ.
std::optional<size_t> column_of_ids(const Values& values, size_t columns, size_t word_bits) {
  const size_t rows = values.size() / columns;
  for (size_t column = 0; column < columns && rows > 2; ++column) {
    // Padding may leave much of the last word empty.
    const size_t id_bits = column + 1 == columns ? word_bits / 2 - 1 : word_bits * 3 / 4;
    std::set<double> seen;
    bool counts_rows = true;
    for (size_t at = column; at < values.size(); at += columns) {
      counts_rows = counts_rows && values[at] - values[column] == static_cast<double>(seen.size());
      if (!(counts_rows || fits_in(values[at], id_bits)) || !seen.insert(values[at]).second) break;
    }
    if (seen.size() == rows && (counts_rows || rows >= telling_values)) return column + 1;
  }
  return std::nullopt;
}

/// Whether packed vectors of this shape are stored as those of the set are, or are single numbers of its length.
bool is_shaped_like(const NpyHeader& header, const VectorFile& set) {
  if (set.declares_order) return false;
  return header.type.bytes == set.bytes()
             ? header.count == header.shape[0]
             : header.type.bytes == set.word_bytes && header.shape.back() * header.type.bytes == set.bytes();
}

}  // namespace

bool holds_packed_bits(Input& in, const NpyHeader& header, const VectorFile* set, std::vector<std::string>& notes) {
  const ScalarType type = header.type;
  const std::string& name = in.file.name;
  if (header.count == 0 || header.count / header.shape[0] > max_bits) return true;  // Its shape is refused.
  const size_t columns = header.count / header.shape[0];
  const size_t rows = std::clamp<uint64_t>(sampled_elements / columns, 1, header.shape[0]);
  std::string sample(rows * columns * type.bytes, '\0');
  read_npy_rows(in, header, 0, rows, sample.data(), name);
  Values values;
  for (size_t at = 0; at < sample.size(); at += type.bytes) values.push_back(type.read(&sample[at]));

  const bool flat = header.shape.size() == 1;
  const bool counts = look_like_counts(values, 8 * type.bytes);
  if (type == ScalarType{'u', 1}) {
    if (counts && values.size() - std::ranges::count(values, 0.0) >= telling_values) {
      notes.push_back(
          fmt::format("{} has small numbers such as counts or single bits, but uint8 is always read as packed; save "
                      "astype(bool) for single bits, or give --format packed to confirm.",
                      name));
    }
    return true;
  }
  const auto stray = std::ranges::find_if(values, [](double value) { return value != 0 && value != 1; });
  const bool only_bits = stray == values.end();
  if (set != nullptr && is_shaped_like(header, *set)) {
    // A flat array of 0 and 1 is still one vector if it is as long as the set's, or too long to be hashes by chance.
    if (!flat || !only_bits || type.bytes != set->bytes()) return true;
    const auto ones = std::ranges::count(values, 1.0);
    if (std::ssize(values) == set->bits || (ones > 0 && rows >= telling_values)) return false;
    if (ones > 1)
      notes.push_back(
          name +
          " has only 0 and 1, but each was read as a hash, like those of the set; give --format packed to confirm.");
    return true;
  }
  if (only_bits) return false;
  // Signs, counts or a slip would give wrong distances as packed bits.
  if (std::ranges::all_of(values, [](double value) { return value >= -1 && value <= 2; }))
    refuse("{} holds {} among entries that are otherwise bits; save 0 and 1, or give --format packed.", name, *stray);
  if (flat) return true;
  if (counts) {
    refuse(
        "{} holds numbers too small for bits packed into {}, as counts, ids and bytes are; save counts as "
        "astype(bool) and bytes as uint8, with no ids, or give --format packed.",
        name, header.description);
  }
  if (const auto column = column_of_ids(values, columns, 8 * type.bytes))
    refuse("{}: column {} looks like ids or counts, not packed bits; leave it out, or give --format packed.", name,
           *column);
  return true;
}

}  // namespace hnstune::hamming
