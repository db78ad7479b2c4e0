// The values of a parameter: a constant list that is cheap to copy, and holds evenly spaced integers as a formula.
#pragma once

#include <compare>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <vector>

#include "core/interval.hpp"
#include "core/value.hpp"

namespace hnstune {

/// Python's range.
struct Progression {
  int64_t first = 0, step = 1;
  size_t size = 0;

  /// Unsigned, since the product may overflow where the sum does not.
  [[nodiscard]] int64_t at(size_t position) const {
    return static_cast<int64_t>(static_cast<uint64_t>(first) + static_cast<uint64_t>(step) * position);
  }
};

/// Reads like a const vector, but hands out copies of its values, not references.
class ValueList {
 public:
  class Iterator;
  using value_type = Value;

  ValueList() = default;
  ValueList(std::vector<Value> values);
  ValueList(std::initializer_list<Value> values) : ValueList(std::vector(values)) {}
  template <std::input_iterator Input>
  ValueList(Input first, Input last) : ValueList(std::vector<Value>(first, last)) {}
  explicit ValueList(Progression progression) : progression_(progression) {}

  [[nodiscard]] size_t size() const { return listed_ ? listed_->size() : progression_.size; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  Value operator[](size_t position) const { return listed_ ? (*listed_)[position] : Value(progression_.at(position)); }
  [[nodiscard]] Value front() const { return (*this)[0]; }
  [[nodiscard]] Value back() const { return (*this)[size() - 1]; }
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;
  operator std::vector<Value>() const;

  /// The formula, where the values are not held one by one.
  [[nodiscard]] std::optional<Progression> progression() const;
  [[nodiscard]] std::optional<size_t> position(const Value& value) const;
  /// Of the values from position `first` to before `last`, which are at least one.
  [[nodiscard]] Interval bounds(size_t first, size_t last) const;

 private:
  Progression progression_;
  List listed_;
};

class ValueList::Iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = Value;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Value;

  Iterator() = default;
  Iterator(const ValueList* list, difference_type position) : list_(list), position_(position) {}

  Value operator*() const { return (*list_)[position_]; }
  Value operator[](difference_type offset) const { return *(*this + offset); }
  Iterator operator+(difference_type offset) const { return {list_, position_ + offset}; }
  friend Iterator operator+(difference_type offset, Iterator at) { return at + offset; }
  Iterator operator-(difference_type offset) const { return *this + -offset; }
  difference_type operator-(Iterator other) const { return position_ - other.position_; }
  Iterator& operator+=(difference_type offset) { return *this = *this + offset; }
  Iterator& operator-=(difference_type offset) { return *this += -offset; }
  Iterator& operator++() { return *this += 1; }
  Iterator& operator--() { return *this -= 1; }
  Iterator operator++(int) { return ++*this - 1; }
  Iterator operator--(int) { return --*this + 1; }
  bool operator==(Iterator other) const { return position_ == other.position_; }
  std::strong_ordering operator<=>(Iterator other) const { return position_ <=> other.position_; }

 private:
  const ValueList* list_ = nullptr;
  difference_type position_ = 0;
};

inline ValueList::Iterator ValueList::begin() const { return {this, 0}; }
inline ValueList::Iterator ValueList::end() const { return {this, std::ssize(*this)}; }

}  // namespace hnstune
