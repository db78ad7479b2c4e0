#include "jobs/hamming/output.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <filesystem>

#include "core/json.hpp"
#include "formats/npz.hpp"

namespace hnstune::hamming {
namespace {

/// Room for any integer or double.
using NumberText = std::array<char, 32>;

template <class... Arguments>
std::string_view spell(NumberText& text, Arguments... arguments) {
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr};
}

bool needs_no_escape(std::string_view id) {
  return std::all_of(id.begin(), id.end(),
                     [](unsigned char c) { return c >= ' ' && c < 127 && c != '"' && c != '\\'; });
}

std::string json_string(const std::string& id) { return needs_no_escape(id) ? '"' + id + '"' : dump(Json(id)); }

/// With blanks for what would break the line or its columns.
std::string column_text(std::string id) {
  std::replace_if(
      id.begin(), id.end(), [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  return id;
}

/// Bytes that are not UTF-8 are replaced, as in JSON.
std::u32string code_points(const std::string& id) {
  if (needs_no_escape(id)) return {id.begin(), id.end()};
  return std::filesystem::path(Json::parse(json_string(id)).get<std::string>()).u32string();
}

const char* name_of(Metric metric) { return metric == Metric::hamming ? "distance" : "similarity"; }

}  // namespace

Output::Output(int fd, const Job& job, std::shared_ptr<const Ids> query_ids, std::shared_ptr<const Ids> set_ids)
    : fd_(fd),
      format_(job.format),
      metric_(job.metric),
      query_ids_(std::move(query_ids)),
      set_ids_(std::move(set_ids)),
      lines_(fd, format_ == Format::json ? "results" : "") {
  if (format_ == Format::npy) npy_.emplace(fd, ScalarType{metric_ == Metric::hamming ? 'i' : 'f', 8}, 3);
}

void Output::distance(uint64_t query, uint64_t index, uint32_t value) {
  if (npy_) return npy_->write(Record{query, index, value}.data(), 1);
  if (format_ == Format::npz) return held_.push_back({query, index, value});
  NumberText text;
  write_line(query, index, spell(text, value));
}

void Output::similarity(uint64_t query, uint64_t index, double value) {
  if (npy_) return npy_->write(std::array{static_cast<double>(query), static_cast<double>(index), value}.data(), 1);
  if (format_ == Format::npz) return held_.push_back({query, index, std::bit_cast<uint64_t>(value)});
  NumberText text;
  write_line(query, index, lines_.is_json() ? spell(text, value) : spell(text, value, std::chars_format::fixed, 6));
}

void Output::write_line(uint64_t query, uint64_t index, std::string_view value) {
  if (lines_.is_json() && set_ids_) {
    lines_.row(FMT_COMPILE("{{\"query\": {}, \"index\": {}, \"{}\": {}, \"query_id\": {}, \"id\": {}}}"), query, index,
               name_of(metric_), value, json_string((*query_ids_)[query]), json_string((*set_ids_)[index]));
  } else if (lines_.is_json()) {
    lines_.row(FMT_COMPILE("{{\"query\": {}, \"index\": {}, \"{}\": {}}}"), query, index, name_of(metric_), value);
  } else if (set_ids_) {
    lines_.row(FMT_COMPILE("{}\t{}\t{}"), column_text((*query_ids_)[query]), column_text((*set_ids_)[index]), value);
  } else {
    lines_.row(FMT_COMPILE("{} {} {}"), query, index, value);
  }
}

std::string Output::number_array(size_t field) const {
  const bool real = field == 2 && metric_ == Metric::tanimoto;
  std::string npy = npy_header(real ? "<f8" : "<i8", fmt::format("{},", held_.size()));
  npy.reserve(npy.size() + 8 * held_.size());
  for (const Record& record : held_) npy.append(reinterpret_cast<const char*>(&record[field]), 8);
  return npy;
}

std::string Output::id_array(const Ids& ids, size_t field) const {
  size_t longest = 1;
  for (const Record& record : held_) longest = std::max(longest, ids[record[field]].size());
  std::string npy = npy_header(fmt::format("<U{}", longest), fmt::format("{},", held_.size()));
  npy.reserve(npy.size() + 4 * longest * held_.size());
  for (const Record& record : held_) {
    std::u32string id = code_points(ids[record[field]]);
    id.resize(longest);
    npy.append(reinterpret_cast<const char*>(id.data()), 4 * longest);
  }
  return npy;
}

void Output::write_arrays() {
  std::vector<NamedArray> arrays;
  for (const char* name : {"query", "index", name_of(metric_)}) arrays.push_back({name, number_array(arrays.size())});
  if (set_ids_) {
    arrays.push_back({"query_id", id_array(*query_ids_, 0)});
    arrays.push_back({"id", id_array(*set_ids_, 1)});
  }
  held_.clear();
  write_npz(fd_, arrays);
}

void Output::finish() {
  if (format_ == Format::npz) return write_arrays();
  npy_ ? npy_->finish() : lines_.finish();
}

}  // namespace hnstune::hamming
