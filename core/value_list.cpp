#include "core/value_list.hpp"

#include <algorithm>

namespace hnstune {
namespace {

std::optional<Progression> progression_of(const std::vector<Value>& values) {
  Progression found{0, 1, values.size()};
  for (size_t i = 0; i < values.size(); ++i) {
    const auto* whole = std::get_if<int64_t>(&values[i]);
    if (whole == nullptr) return std::nullopt;
    int64_t step = found.step;
    if (i > 0 && __builtin_sub_overflow(*whole, found.at(i - 1), &step)) return std::nullopt;
    if (step == 0 || (i > 1 && step != found.step)) return std::nullopt;
    if (i == 0) found.first = *whole;
    found.step = step;
  }
  return found;
}

}  // namespace

ValueList::ValueList(std::vector<Value> values) {
  if (const auto found = progression_of(values)) {
    progression_ = *found;
  } else {
    listed_ = std::make_shared<const std::vector<Value>>(std::move(values));
  }
}

ValueList::operator std::vector<Value>() const { return {begin(), end()}; }

std::optional<Progression> ValueList::progression() const {
  return listed_ ? std::nullopt : std::optional(progression_);
}

std::optional<size_t> ValueList::position(const Value& value) const {
  __int128_t at = -1;
  if (listed_) {
    at = std::find(listed_->begin(), listed_->end(), value) - listed_->begin();
  } else if (const auto* whole = std::get_if<int64_t>(&value)) {
    const __int128_t offset = __int128_t{*whole} - progression_.first;
    if (offset % progression_.step == 0) at = offset / progression_.step;
  }
  return at >= 0 && at < size() ? std::optional(static_cast<size_t>(at)) : std::nullopt;
}

Interval ValueList::bounds(size_t first, size_t last) const {
  // Of a progression, the ends give the limits, and the first two values the divisor.
  const size_t scanned = listed_ ? last : std::min(last, first + 2);
  Interval all = interval_of((*this)[last - 1]);
  for (size_t i = first; i < scanned; ++i) all = hull(all, interval_of((*this)[i]));
  return all;
}

}  // namespace hnstune
