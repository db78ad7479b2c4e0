#include "jobs/hamming/files.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::hamming {
namespace {

/// Hashes with an odd number of digits, which could be padded at either end.
bool ends_in_half_a_byte(const VectorFile& file) { return !file.declares_order && file.bits % 8 != 0; }

void check_lengths(const VectorFile& set, const VectorFile& queries, const Job& job) {
  const bool may_be_padded =
      (set.whole_bytes || queries.whole_bytes) && !ends_in_half_a_byte(set) && !ends_in_half_a_byte(queries);
  if (set.bits == queries.bits || (may_be_padded && set.bytes() == queries.bytes())) return;
  const auto& [shorter, longer] = set.bits < queries.bits ? std::tie(set, queries) : std::tie(queries, set);
  const bool are_bytes = !longer.declares_order && !longer.is_number && longer.word_bytes == 1;
  std::string_view advice = "give both the same length";
  if (are_bytes && (longer.bytes() + 7) / 8 == shorter.bytes()) {
    advice = "uint8 is always read as packed, so save single bits with astype(bool) or numpy.packbits";
  } else if (shorter.declares_order && !longer.declares_order && longer.bits % shorter.bits == 0 &&
             job.reading.encoding == Encoding::unstated) {
    advice = "give both the same length, or --format hex or packed if the 0 and 1 of the shorter are not single bits";
  }
  refuse("{} has vectors of {} bits, but {} has {}; {}.", job.vectors.name, set.bits, job.queries.name, queries.bits,
         advice);
}

void check_options(const Job& job, int64_t bits) {
  const bool tanimoto = job.metric == Metric::tanimoto;
  if (tanimoto && job.radius >= 0) refuse("A radius is a Hamming distance; give Tanimoto a threshold.");
  if (!tanimoto && job.threshold >= 0) refuse("A threshold is a Tanimoto similarity; give Hamming a radius.");
  if (job.top > 0 && job.radius >= 0) refuse("A search takes a top or a radius; leave one out.");
  if (job.threshold > 1) refuse("A threshold is from 0 to 1, not {}.", job.threshold);
  if (tanimoto && bits > max_tanimoto_bits)
    refuse("{} has vectors of {} bits, past Tanimoto's limit of {}; fold them.", job.vectors.name, bits,
           max_tanimoto_bits);
  if (job.ids && job.format == Format::npy)
    refuse("A .npy of numbers has no room for --ids; give the output a name that ends in .npz.");
}

/// Returns a note if the user has not said what the result depends on.
std::optional<std::string> settle_bit_order(VectorFile& set, VectorFile& queries, const Job& job) {
  // Vectors that are stored alike have the same distances in either order.
  if (set.declares_order == queries.declares_order && set.word_bytes == queries.word_bytes) return std::nullopt;
  const BitOrder stated = job.reading.bit_order;
  for (VectorFile* file : {&set, &queries}) {
    if (!file->declares_order) file->order = stated == BitOrder::little ? stated : BitOrder::big;
    if (file->order == BitOrder::little && ends_in_half_a_byte(*file))
      refuse("--bit-order little needs hashes of whole bytes, but these have {} bits; pad them.", file->bits);
  }
  if (stated != BitOrder::unstated || (set.is_number && queries.is_number)) return std::nullopt;
  if (set.declares_order != queries.declares_order) {
    return fmt::format(
        "{} cannot declare its bit order, and was read highest bit first, as numpy.packbits writes; give --bit-order "
        "little if it has the lowest bit first, as the bytes of FPS have, or --bit-order big to confirm.",
        set.declares_order ? job.queries.name : job.vectors.name);
  }
  return fmt::format(
      "{} and {} pack their bits into integers of different sizes, which were read highest bit first, as numbers are "
      "written; give --bit-order little if one is a view of the other's bytes, or --bit-order big to confirm.",
      job.vectors.name, job.queries.name);
}

}  // namespace

Files::Files(const Job& job)
    : set(VectorFile::open(job.vectors, job.reading)),
      queries(job.queries.path.empty() ? VectorFile::open(job.vectors, job.reading)
                                       : VectorFile::open(job.queries, job.reading, set.get())),
      top(job.top),
      notes(set->notes) {
  // A kept set may meet queries with that column later.
  if (const size_t column = job.reading.column;
      column != 0 && set->column != column && queries->column != column && !job.stays)
    refuse("{} has no column {} of hashes; count --column from 1, or leave it out.", job.vectors.name, column);
  if (!job.reading.id_column.empty() && !set->has_asked_ids && !queries->has_asked_ids)
    refuse("{} has no column of ids headed {}; check the heading.", job.vectors.name, excerpt(job.reading.id_column));
  if (set->bits != queries->bits) queries->join_into(set->bits);
  if (set->bits != queries->bits) set->join_into(queries->bits);
  check_lengths(*set, *queries, job);
  bits = std::max(set->bits, queries->bits);
  check_options(job, bits);
  if (queries->notes != notes) notes.insert(notes.end(), queries->notes.begin(), queries->notes.end());
  if (const auto note = settle_bit_order(*set, *queries, job)) notes.push_back(*note);
  if (job.ids && !set->has_ids && !queries->has_ids && !job.stays)
    refuse("--ids needs ids, as FPS and a column beside hashes give, but there are none; leave it out for positions.");
  if (top > std::min(set->expected_vectors / 2, max_top)) top = std::min(top, std::max<uint64_t>(set->count(), 1));
  if (top > max_top) refuse("--top is limited to {}; use --radius for more.", max_top);
}

}  // namespace hnstune::hamming
