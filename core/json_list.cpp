#include "core/json_list.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace hnstune {

JsonList::JsonList(Json document, const std::string& key, int indent, TextSink sink)
    : indent_(indent), sink_(std::move(sink)) {
  document[key] = Json::array();
  const std::string frame = dump(document, indent) + '\n';
  const std::string opening = fmt::format("\n{:{}}{}: [", "", indent, dump(key));
  const size_t inside = frame.find(opening) + opening.size();
  pending_ = frame.substr(0, inside);
  ending_ = frame.substr(inside);
}

void JsonList::add(const Json& item) {
  constexpr size_t piece_bytes = 32 << 10;  // Enough that a system call for each costs little.
  if (!std::exchange(empty_, false)) pending_ += ',';
  const std::string text = dump(item, indent_);
  for (const std::string_view line : split(text, "\n")) pending_.append("\n").append(2L * indent_, ' ').append(line);
  if (pending_.size() < piece_bytes) return;
  sink_(pending_);
  pending_.clear();
}

void JsonList::finish() {
  if (!empty_) pending_.append("\n").append(indent_, ' ');
  sink_(pending_ + ending_);
}

}  // namespace hnstune
